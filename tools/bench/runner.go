package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// runner runs commands, and cleans up after them. After its first error, or a signal to end, it
// starts nothing more, so its callers need not check each step.
type runner struct {
	ctx       context.Context // ends at such a signal
	dir       string
	scratches int // how many it has made
	cleanups  []func()
	err       error
}

// tool is the environment that keeps one program's state apart from the user's.
type tool struct{ env []string }

func (r *runner) check(err error) {
	if r.err == nil {
		r.err = err
	}
}

// stopped reports whether there has been an error or a signal.
func (r *runner) stopped() bool {
	r.check(context.Cause(r.ctx))
	return r.err != nil
}

// scratch makes a directory. Its path lies in r.dir even if that fails: an empty one would point
// each tool at the user's own state.
func (r *runner) scratch() string {
	r.scratches++
	dir := filepath.Join(r.dir, strconv.Itoa(r.scratches))
	r.check(os.Mkdir(dir, 0o700))
	return dir
}

func (r *runner) file(text string) string {
	path := filepath.Join(r.scratch(), "file")
	r.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// linesFile makes a file of n copies of a line.
func linesFile(r *runner, n int, line string) string { return r.file(strings.Repeat(line+"\n", n)) }

func (r *runner) onTidy(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

// cleanUpWith has tidy run a command, however the group ends.
func (r *runner) cleanUpWith(t tool, args ...string) {
	r.onTidy(func() {
		cmd := t.command(context.Background(), args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of a second Ctrl-C
		_ = cmd.Run()                                         // there may be nothing left to stop
	})
}

// tidy stops what a group left running, and writes out its files so that the next does not.
func (r *runner) tidy() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	r.cleanups = nil
	r.flush()
}

func (r *runner) flush() { r.run(tool{}, "sync") }

func (t tool) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TASKS_") }), t.env...)
	return cmd
}

// start reports whether it has started a command, which the caller must then wait for.
func (r *runner) start(cmd *exec.Cmd) bool {
	if r.stopped() {
		return false
	}
	r.check(cmd.Start())
	return r.err == nil
}

// run times one command, which must succeed.
func (r *runner) run(t tool, args ...string) time.Duration {
	if r.stopped() {
		return 0
	}
	cmd := t.command(r.ctx, args...)
	start := time.Now()
	r.check(commandError(args, cmd.Run()))
	return time.Since(start)
}

func (r *runner) read(t tool, args ...string) string {
	if r.stopped() {
		return ""
	}
	out, err := t.command(r.ctx, args...).Output()
	r.check(commandError(args, err))
	return strings.TrimSpace(string(out))
}

func (r *runner) timing(t tool, args ...string) trial {
	return func() time.Duration { return r.run(t, args...) }
}

func commandError(args []string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", strings.Join(args, " "), err)
}
