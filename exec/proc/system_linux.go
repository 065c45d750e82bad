package proc

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

const (
	maxRSSUnit = 1024
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
)

// selfPath names this program even after its file is replaced or removed.
func selfPath() string { return "/proc/self/exe" }

// ProgramID tells this build of the program from any other, or is empty.
func ProgramID() string {
	var stat unix.Stat_t
	if unix.Stat(selfPath(), &stat) != nil {
		return ""
	}
	return fmt.Sprint(stat.Dev, stat.Ino, stat.Ctim)
}

// NameSelf keeps ps from calling a detached process "exe", unless /proc is read-only.
func NameSelf() { _ = os.WriteFile("/proc/self/comm", []byte(programName), 0) }

func sealAllDescriptors() bool {
	return unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) == nil
}

// ResetSignals undoes an inherited "ignore" of the signals for which the Go runtime
// installs no handler. The others return to their defaults on exec.
func ResetSignals() {
	var defaultAction [4]uint64 // a zeroed struct sigaction
	for _, sig := range []unix.Signal{unix.SIGCONT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, 34} {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&defaultAction)), 0, 8, 0, 0)
	}
}

// unblockSignals empties the signal mask of this thread, which a child inherits.
func unblockSignals() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, nil) }

// awaitReadable waits in the runtime's poller, so it costs no thread, and closes fd.
func awaitReadable(ctx context.Context, fd int) {
	_ = unix.SetNonblock(fd, true) // it cannot fail for an open descriptor
	f := os.NewFile(uintptr(fd), "event")
	defer f.Close()
	// Both calls fail only because ctx has ended, and then the wait is over.
	defer context.AfterFunc(ctx, func() { _ = f.SetReadDeadline(time.Unix(1, 0)) })()
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Read(func(fd uintptr) bool {
			n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return n > 0
		})
	}
}

func awaitExit(ctx context.Context, p task.Process) {
	if tableIsOuter() {
		return
	}
	fd, err := unix.PidfdOpen(p.PID, 0)
	if err != nil {
		return
	}
	if !Alive(p) {
		_ = unix.Close(fd) // nothing was written
		return
	}
	awaitReadable(ctx, fd)
}

// SleepUntil returns at a date, even if the clock is set or the machine suspended on
// the way, or when ctx ends.
func SleepUntil(ctx context.Context, t time.Time) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_CLOEXEC)
	if err != nil {
		sleepRoughlyUntil(ctx, t)
		return
	}
	_ = unix.TimerfdSettime(fd, unix.TFD_TIMER_ABSTIME, &unix.ItimerSpec{Value: unix.NsecToTimespec(max(t.UnixNano(), 1))}, nil) // a valid time on a new timer cannot fail
	awaitReadable(ctx, fd)
}

// raise signals the calling thread, and so returns only once the signal has had its effect.
func raise(sig unix.Signal) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return unix.Tgkill(os.Getpid(), unix.Gettid(), sig)
}
