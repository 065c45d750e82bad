package proc

import (
	"context"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

const (
	maxRSSUnit = 1
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
)

func selfPath() string {
	path, _ := os.Executable()
	return path
}

// NameSelf does nothing here.
func NameSelf() {}

func sealAllDescriptors() bool { return false }

// ResetSignals undoes an inherited "ignore": a handled signal is reset on exec.
func ResetSignals() {
	signal.Notify(make(chan os.Signal, 1), unix.SIGCONT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU)
}

func unblockSignals() {}

func awaitExit(context.Context, task.Process) {}

// SleepUntil returns at a date or somewhat before, or when ctx ends.
func SleepUntil(ctx context.Context, t time.Time) { sleepRoughlyUntil(ctx, t) }

// ProgramID is empty: the file at a process's path need not be the one that it runs.
func ProgramID() string { return "" }

// raise signals this process, and then pauses, since another thread may take the signal.
func raise(sig unix.Signal) error {
	self, err := Identify(os.Getpid())
	if err != nil {
		return err
	}
	if err := Signal(self, sig); err != nil {
		return err
	}
	time.Sleep(100 * time.Millisecond)
	return nil
}
