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

// bench is one run. After its first error, or a signal to end, it measures nothing more.
type bench struct {
	ctx       context.Context // ends at such a signal
	dir       string
	against   string // the commit to compare with, if any
	samples   int    // of a trial that takes milliseconds
	shrink    int    // divides the size of each long trial
	scratches int    // how many it has made
	cleanups  []func()
	err       error
}

// tool is the environment that keeps one program's state apart from the user's.
type tool struct{ env []string }

func (b *bench) check(err error) {
	if b.err == nil {
		b.err = err
	}
}

// stopped reports whether there has been an error or a signal.
func (b *bench) stopped() bool {
	b.check(context.Cause(b.ctx))
	return b.err != nil
}

// scratch makes a directory. Its path lies in b.dir even if that fails: an empty one would point
// each tool at the user's own state.
func (b *bench) scratch() string {
	b.scratches++
	dir := filepath.Join(b.dir, strconv.Itoa(b.scratches))
	b.check(os.Mkdir(dir, 0o700))
	return dir
}

func (b *bench) file(text string) string {
	path := filepath.Join(b.scratch(), "file")
	b.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (b *bench) jobs(n int, line string) string { return b.file(strings.Repeat(line+"\n", n)) }

// cleanUpWith has tidy run a command, however the group ends.
func (b *bench) cleanUpWith(t tool, args ...string) {
	b.cleanups = append(b.cleanups, func() {
		cmd := t.command(context.Background(), args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of a second Ctrl-C
		_ = cmd.Run()                                         // there may be nothing left to stop
	})
}

// tidy stops what a group left running, and writes out its files so that the next does not.
func (b *bench) tidy() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	b.cleanups = nil
	b.flush()
}

func (b *bench) flush() { b.run(tool{}, "sync") }

func (t tool) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TASKS_") }), t.env...)
	return cmd
}

// start reports whether it has started a command, which the caller must then wait for.
func (b *bench) start(cmd *exec.Cmd) bool {
	if b.stopped() {
		return false
	}
	b.check(cmd.Start())
	return b.err == nil
}

// run times one command, which must succeed.
func (b *bench) run(t tool, args ...string) time.Duration {
	if b.stopped() {
		return 0
	}
	cmd := t.command(b.ctx, args...)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.check(fmt.Errorf("%s: %w", strings.Join(args, " "), err))
	}
	return time.Since(start)
}

func (b *bench) read(t tool, args ...string) string {
	if b.stopped() {
		return ""
	}
	out, err := t.command(b.ctx, args...).Output()
	if err != nil {
		b.check(fmt.Errorf("%s: %w", strings.Join(args, " "), err))
	}
	return strings.TrimSpace(string(out))
}

func (b *bench) emptyRoot() tool { return tool{env: []string{"TASKS_DIR=" + b.scratch()}} }

// root returns a fresh state root, with a queue "two" of two slots.
func (b *bench) root(bin string) tool {
	root := b.emptyRoot()
	b.run(root, bin, "queue", "set", "two", "--slots", "2")
	b.cleanUpWith(root, bin, "cancel", "--all", "--force")
	return root
}
