package taskfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"tasks/taskfs/crash"
	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// stallTimeout is how long the lock must be held, with nothing committed, before anyone asks who
// has it. Asking is costly, so a queue of waiters that moves never does.
const stallTimeout = time.Second

// longWait is more than a wait behind an ordinary transaction.
const longWait = 100 * time.Millisecond

// TxLock is the root's one lock, which every transaction takes.
type TxLock struct {
	root   *Root
	stuck  func(path string) error // Host.Stuck, until NeverGiveUp
	inside func() task.Key         // see SetInside
	limit  *time.Duration          // see LimitWait
}

// ErrBusy ends a wait for the lock that LimitWait has bounded.
var ErrBusy = errors.New("it is busy")

// TxLock returns that of the root.
func (r *Root) TxLock() *TxLock { return &r.txLock }

func (l *TxLock) path() string { return l.root.abs(lockFile) }

// Busy reports whether someone holds the lock now.
func (l *TxLock) Busy() bool { return disk.IsLocked(l.path()) }

// hold runs work under the lock. It must wait for no other lock.
func (l *TxLock) hold(work func() error) error {
	// Opening for writing makes a read-only root fail here, before it can block anyone.
	lock := flock.New(l.path(), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(disk.FileMode))
	held, err := lock.TryLock()
	if err == nil && !held {
		leave := l.joinWaiters()
		if key := l.callersTask(); key != "" {
			end := l.root.Dir(key).Runtime().announceWait()
			defer end()
			err = l.awaitInside(lock)
		} else {
			err = l.await(lock)
		}
		leave()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoRoot
	} else if err != nil {
		return fmt.Errorf("cannot lock the state root: %w", err)
	}
	defer lock.Close()
	return work()
}

// joinWaiters tells GiveWay, until leave is called, that this process waits for the lock. The
// sign is a shared flock on a file that every root has. Without it, the wait is only longer.
func (l *TxLock) joinWaiters() (leave func()) { return share(l.root.abs(formatFile)) }

// GiveWay returns once those who wait for the lock have had it. A long change calls it between
// its transactions, because a flock is not fair: whoever has just released it is quicker to
// take it again than a waiter is to wake.
func (l *TxLock) GiveWay() {
	_ = crash.At("yield", l.path()) // a test may hold the change here, where nothing can fail
	// A waiter may be stopped, or new ones may keep coming.
	for began := time.Now(); isShared(l.root.abs(formatFile)) && time.Since(began) < longWait; {
		time.Sleep(200 * time.Microsecond)
	}
}

// share holds a shared flock on a file, if it can, until release is called.
func share(path string) (release func()) {
	file, err := disk.Open(path, unix.O_RDONLY)
	if err != nil {
		return func() {}
	}
	_ = file.TryLock(unix.LOCK_SH) // it is only a sign to others, who can do without
	return file.Close
}

// isShared reports whether anyone has a flock on a file.
func isShared(path string) bool {
	err := disk.With(path, unix.O_RDONLY, func(f disk.File) error { return f.TryLock(unix.LOCK_EX) })
	return errors.Is(err, unix.EWOULDBLOCK)
}

// await blocks until it has the lock, or finds it stuck. It asks ever more rarely.
func (l *TxLock) await(lock *flock.Flock) error {
	if l.stuck == nil {
		return lock.Lock()
	}
	acquired := make(chan error, 1)
	go func() { acquired <- lock.Lock() }()
	for pause := stallTimeout; ; pause = min(2*pause, 16*stallTimeout) {
		select {
		case err := <-acquired:
			return err
		case <-time.After(pause):
		}
		if err := l.Stuck(); err != nil {
			go func() { // the wait cannot be cancelled, so release the lock if it comes
				if <-acquired == nil {
					lock.Close()
				}
			}()
			return err
		}
	}
}

// awaitInside is await for a process of a task, which never asks whether the lock is stuck. A wait
// with a limit polls, since a blocking one cannot be cancelled.
func (l *TxLock) awaitInside(lock *flock.Flock) error {
	if l.limit == nil {
		return lock.Lock()
	}
	ctx, cancel := context.WithTimeout(context.Background(), *l.limit)
	defer cancel()
	_, err := lock.TryLockContext(ctx, 500*time.Microsecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrBusy
	}
	return err
}

// Stuck returns an error if the lock will stay held until someone does something about it.
func (l *TxLock) Stuck() error {
	if l.stuck == nil || !l.Busy() || l.root.Journal().writtenWithin(stallTimeout) {
		return nil
	}
	return l.stuck(l.path())
}

// NeverGiveUp makes every wait for the lock last as long as it takes. It is for a process
// that has nobody to tell, and must be called before the root is used.
func (l *TxLock) NeverGiveUp() { l.stuck = nil }

// SetInside gives the lock a way to ask which task the caller is part of, if any. Such a caller
// never gives up on the lock either. It must be called before the root is used.
func (l *TxLock) SetInside(inside func() task.Key) { l.inside = inside }

// LimitWait bounds the waits of a caller inside a task, until restore is called. Only one goroutine
// may use the root meanwhile.
func (l *TxLock) LimitWait(limit time.Duration) (restore func()) {
	l.limit = &limit
	return func() { l.limit = nil }
}

func (l *TxLock) callersTask() task.Key {
	if l.inside == nil {
		return ""
	}
	return l.inside()
}

// announceWait tells the supervisor, until end is called, that a process of the task waits for
// the root's lock. A long wait then counts as activity. If any of this fails, the task merely
// seems idle.
func (r Runtime) announceWait() (end func()) {
	file, err := disk.Open(r.dir.file(eventsFile), unix.O_RDONLY)
	if err != nil {
		return func() {}
	}
	_ = file.TryLock(unix.LOCK_SH)
	began := time.Now()
	return func() {
		if time.Since(began) > longWait {
			r.dir.Events().touch()
		}
		file.Close()
	}
}

// AwaitsLock reports whether a process of the task is held up by the root's lock.
func (r Runtime) AwaitsLock() bool { return isShared(r.dir.file(eventsFile)) }
