package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"tasks/taskfs/textutil"
)

// Command is a process to start.
type Command struct {
	Args     []string
	Dir      string
	Env      []string
	Umask    int
	Stdio    [3]*os.File // nil is /dev/null
	Extra    []*os.File  // descriptors from 3 on
	Terminal bool        // Stdio[0] becomes its controlling terminal
	Nice     int         // added to its niceness
	// BeforeExec, if set, is given the child while that has yet to run the program.
	BeforeExec func(pid int)
}

// Start runs a command in a process group of its own, and returns its pid.
func Start(c Command) (int, error) {
	if _, err := os.Stat(c.Dir); err != nil {
		return 0, fmt.Errorf("cannot enter the directory: %v", err) //nolint:errorlint // it must not pass for a missing command
	}
	path, err := Find(c.Args[0], c.Dir, c.Env)
	if err != nil {
		return 0, err
	}
	attr := &syscall.ProcAttr{Dir: c.Dir, Env: c.Env, Sys: &syscall.SysProcAttr{Setpgid: !c.Terminal, Setsid: c.Terminal, Setctty: c.Terminal}}
	defer unix.Umask(unix.Umask(c.Umask))
	files := append(c.Stdio[:], c.Extra...)
	run := func(path string, args []string) (int, error) { return fork(path, args, attr, files, forkOptions{}) }
	if c.Nice != 0 || c.BeforeExec != nil || fileLimit.crowded() {
		g, err := startGate(*attr, files)
		if err != nil {
			return 0, fmt.Errorf("cannot run %s: %w", textutil.Quote(path), err)
		}
		defer g.close()
		if c.BeforeExec != nil {
			c.BeforeExec(g.pid)
		}
		run = func(path string, args []string) (int, error) { return g.pid, g.exec(path, args, c.Env, c.Nice) }
	}
	pid, err := run(path, c.Args)
	if errors.Is(err, unix.ENOEXEC) && looksLikeText(path) { // a script with no #! line
		pid, err = run("/bin/sh", append([]string{"sh", path}, c.Args[1:]...))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%w: the interpreter of %s is missing", ErrNotFound, textutil.Quote(path))
	} else if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", textutil.Quote(path), err)
	}
	return pid, nil
}

func looksLikeText(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, 128)
	n, _ := f.Read(head) // if it cannot be read, the shell says so
	return !strings.Contains(string(head[:n]), "\x00")
}
