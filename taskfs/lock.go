package taskfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"tasks/taskfs/disk"
)

// stuckCheckInterval is how long a lock is waited for before asking who has it.
const stuckCheckInterval = time.Second

// locked runs work under the root's lock. No other lock is ever waited for.
func (r *Root) locked(work func() error) error {
	// Opening for writing makes a read-only root fail here, before it can block anyone.
	lock := flock.New(r.abs(lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(disk.FileMode))
	held, err := lock.TryLock()
	if err == nil && !held {
		err = awaitLock(lock, r.host.Stuck)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoRoot
	} else if err != nil {
		return fmt.Errorf("cannot lock the state root: %w", err)
	}
	defer lock.Close()
	return work()
}

// awaitLock blocks until it has the lock, or stuck returns an error.
func awaitLock(lock *flock.Flock, stuck func(path string) error) error {
	if stuck == nil {
		return lock.Lock()
	}
	acquired := make(chan error, 1)
	go func() { acquired <- lock.Lock() }()
	check := time.NewTicker(stuckCheckInterval)
	defer check.Stop()
	for {
		select {
		case err := <-acquired:
			return err
		case <-check.C:
		}
		if err := stuck(lock.Path()); err != nil {
			go func() { // the wait cannot be cancelled, so release the lock if it comes
				if <-acquired == nil {
					lock.Close()
				}
			}()
			return err
		}
	}
}
