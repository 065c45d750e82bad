package taskfs

import (
	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
)

// exclusively runs work under the lock, on a root with nothing left to recover.
func (r *Root) exclusively(work func(*journal.Journal) error) error {
	if !r.Exists() {
		return ErrNoRoot
	}
	return r.locked(func() error {
		j, err := journal.Open(&r.tree)
		if err != nil {
			return err
		}
		defer j.Close()
		// Ask first: redoing the journal can bring back part of a deleted index.
		lost := indexLost(r)
		if err := j.Recover(); err != nil {
			return err
		}
		if lost {
			if err := rebuildIndex(r, j); err != nil {
				return err
			}
		}
		return work(j)
	})
}

// Recover finishes what a crash or a reboot left unfinished. It does not wait for a
// transaction that is merely in progress.
func (r *Root) Recover() error {
	locked := func() bool { return disk.IsLocked(r.abs(lockFile)) }
	if !indexLost(r) && !journal.NeedsRecovery(&r.tree, locked) {
		return nil
	}
	return r.exclusively(func(*journal.Journal) error { return nil })
}

// Checkpoint empties the journal if it has grown long.
func (r *Root) Checkpoint() error {
	if !journal.SeemsLong(&r.tree) {
		return nil
	}
	if err := r.Flush(); err != nil {
		return err
	}
	return r.exclusively(func(j *journal.Journal) error {
		if !j.Long() {
			return nil
		}
		return j.Checkpoint()
	})
}

// Flush syncs the file system without the lock, so that a checkpoint holds it only briefly.
func (r *Root) Flush() error { return disk.SyncAll(r.path) }
