package proc

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"tasks/taskfs/crash"
)

const programName = "tasks"

// forkOptions says what a child need not inherit as this process did.
type forkOptions struct {
	relaxed      bool // see Helper
	anyFileLimit bool // it runs no command of the user's, or is told its limit later
}

func fork(path string, args []string, attr *syscall.ProcAttr, files []*os.File, options forkOptions) (int, error) {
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
	defer passOnSlack(options.relaxed)()
	if !options.anyFileLimit {
		defer fileLimit.lower()()
	}
	return syscall.ForkExec(path, args, attr)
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
	open, _ := os.ReadDir("/dev/fd") // there is no other way to list them
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
})
