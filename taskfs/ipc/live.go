package ipc

import (
	"errors"
	"iter"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// Live is the right to run one task: an exclusive flock on its directory, and the reading
// end of its wake FIFO. Both are taken before the task is published as running, passed to
// its supervisor, and held until the outcome is stored. The kernel drops them when the
// supervisor dies, so no dead task can seem alive.
type Live struct {
	lock *os.File
	wake *os.File
}

// lockRetries, a millisecond apart, outlast a reader that is probing the lock.
const lockRetries = 200

// Acquire locks a task's directory and makes its wake FIFO. Call Close even if it fails.
func (l *Live) Acquire(dirPath, wakePath string) error {
	dir, err := disk.Open(dirPath, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	l.lock = os.NewFile(uintptr(dir.FD), dirPath)
	err = dir.TryLock(unix.LOCK_EX)
	for retry := 0; retry < lockRetries && errors.Is(err, unix.EWOULDBLOCK); retry++ {
		time.Sleep(time.Millisecond)
		err = dir.TryLock(unix.LOCK_EX)
	}
	if err != nil {
		return err
	}
	l.wake, err = listen(wakePath)
	return err
}

// Files is what a new supervisor must inherit, in the order that InheritLive expects.
func (l *Live) Files() []*os.File { return []*os.File{l.wake, l.lock} }

// InheritLive is the other side of Files: they are descriptors 3 and 4.
func InheritLive() *Live { return liveOn(3, 4) }

func liveOn(wake, lock int) *Live {
	// If the command inherited the lock, a dead supervisor would seem alive.
	unix.CloseOnExec(lock)
	return &Live{wake: inheritFIFO(wake, "wake"), lock: os.NewFile(uintptr(lock), "lock")}
}

// Notifications yields what is sent to the task, until Close or CloseWake.
func (l *Live) Notifications() iter.Seq[Notification] { return receive(l.wake) }

// Close closes this process's copies. It must not unlock, because the supervisor shares the
// lock. The lock goes first, so that whoever sees the FIFO hang up finds it free.
func (l *Live) Close() {
	l.lock.Close()
	l.wake.Close()
}

// CloseWake closes only the wake FIFO, to tell waiters that the processes are gone.
func (l *Live) CloseWake() { l.wake.Close() }
