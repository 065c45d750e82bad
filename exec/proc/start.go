package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/crash"
	"tasks/taskfs/textutil"
)

const programName = "tasks"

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

// ErrNotFound means that a command does not exist.
var ErrNotFound = errors.New("command not found")

// Getenv looks a variable up in env.
func Getenv(env []string, name string) (value string) {
	for _, setting := range env {
		if len(setting) > len(name) && setting[len(name)] == '=' && setting[:len(name)] == name {
			value = setting[len(name)+1:]
		}
	}
	return value
}

// Find resolves a command as a shell with that directory and environment would. A file
// that may not be run is found too, if there is no better.
func Find(name, dir string, env []string) (string, error) {
	places := []string{""}
	if !strings.Contains(name, "/") {
		places = strings.Split(cmp.Or(Getenv(env, "PATH"), "/usr/local/bin:/usr/bin:/bin"), ":")
	}
	fallback := ""
	for _, place := range places {
		path := name
		if place != "" {
			path = place + "/" + name
		}
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR && place != "" {
			continue
		}
		if unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
		fallback = cmp.Or(fallback, path)
	}
	if fallback == "" {
		return "", fmt.Errorf("%w: %s", ErrNotFound, textutil.Quote(name))
	}
	return fallback, nil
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
	run := func(path string, args []string) (int, error) { return fork(path, args, attr, files, false) }
	if c.Nice != 0 || c.BeforeExec != nil {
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
	n, _ := f.Read(head)
	return !strings.Contains(string(head[:n]), "\x00")
}

var devNull = sync.OnceValues(func() (int, error) { return unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0) })

// SetStderr replaces this process's stderr by a file, or by /dev/null if that is nil. If it
// fails, the old one stays.
func SetStderr(file *os.File) {
	fd, err := devNull()
	if file != nil {
		fd = int(file.Fd())
	}
	if err == nil {
		_ = unix.Dup2(fd, unix.Stderr)
	}
}

// sealDescriptors keeps what the caller left open, such as the pipe of a $(…), from
// every child.
var sealDescriptors = sync.OnceFunc(func() {
	if sealAllDescriptors() {
		return
	}
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
})

func fork(path string, args []string, attr *syscall.ProcAttr, files []*os.File, relaxed bool) (int, error) {
	null, err := devNull()
	if err != nil {
		return 0, err
	}
	if err := crash.At("spawn", path); err != nil {
		return 0, err
	}
	sealDescriptors()
	attr.Files = make([]uintptr, len(files))
	for i, f := range files {
		attr.Files[i] = uintptr(null)
		if f != nil {
			attr.Files[i] = f.Fd()
		}
	}
	defer runtime.KeepAlive(files)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	unblockSignals()
	defer passOnSlack(relaxed)()
	defer fileLimit.lower()()
	return syscall.ForkExec(path, args, attr)
}

// sleepRoughlyUntil wakes each minute at the latest, in case the clock has been set.
func sleepRoughlyUntil(ctx context.Context, t time.Time) {
	select {
	case <-ctx.Done():
	case <-time.After(min(time.Until(t), time.Minute)):
	}
}
