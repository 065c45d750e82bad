package taskfs

import (
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// exclusively runs work under the lock, on a root with nothing left to recover.
func (r *Root) exclusively(work func(*journal.Journal) error) error {
	if !r.Exists() {
		return ErrNoRoot
	}
	return r.Ownership().locked(func(s survey) error {
		j, err := journal.Open(&r.tree)
		if err != nil {
			return err
		}
		defer j.Close()
		// Ask first: redoing the journal can bring back part of a deleted index.
		lost := indexLost(r)
		if j.Rebooted() {
			if err := beforeReplay(r, s); err != nil {
				return err
			}
		}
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

// Recover finishes what a crash, a reboot or a restore left unfinished, or returns a
// ForeignError. It does not wait for a transaction that is merely in progress.
func (r *Root) Recover() error {
	locked := r.txLock.Busy
	s, err := surveyRoot(r)
	if err != nil {
		return err
	}
	if err := s.refusal(); err != nil {
		return err
	}
	// A new path can be noted by a later caller, if the lock is busy now.
	claimed := s.current || !r.Exists() || s.Provenance == task.Original && locked()
	if claimed && !indexLost(r) && !journal.NeedsRecovery(&r.tree, locked) {
		return nil
	}
	return r.exclusively(func(*journal.Journal) error { return nil })
}
