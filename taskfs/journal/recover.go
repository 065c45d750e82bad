package journal

import (
	"tasks/taskfs/disk"
)

// NeedsRecovery reports, without the lock, whether a crash or a reboot has left work for
// Recover. An unfinished entry does not count while locked reports true: its writer is alive.
func NeedsRecovery(tree *Tree, locked func() bool) bool {
	return peek(tree, func(f *file) bool {
		return f.boot != tree.Boot || f.begun(f.end) && !locked()
	})
}

// Recover finishes or undoes whatever the last holder of the lock left half done.
func (j *Journal) Recover() error {
	switch f := j.file; {
	case f.generation == 0:
		return j.initialize()
	case f.boot != j.tree.Boot:
		return j.replay()
	case f.begun(f.end):
		return j.recoverLastEntry()
	default:
		return nil
	}
}

func (j *Journal) initialize() error {
	if err := j.tree.Init(); err != nil {
		return err
	}
	if err := disk.SyncDir(j.tree.Path); err != nil {
		return err
	}
	return j.file.reset(j.tree.Boot)
}

// recoverLastEntry deals with the entry of a writer that was killed.
func (j *Journal) recoverLastEntry() error {
	e, err := j.file.entryAt(j.file.end)
	switch {
	case err != nil:
		return err
	case e == nil: // torn, so nothing was prepared
		return j.file.abandon()
	case !e.committed:
		return j.undo(e.ops)
	}
	if err := j.file.Sync(); err != nil { // the writer may have died before its own sync
		return err
	}
	if err := each(e.ops, j.tree.redo); err != nil {
		return err
	}
	return j.retire(e)
}

// replay redoes the whole journal, because a power cut may have dropped any write to the
// files since the last checkpoint.
func (j *Journal) replay() error {
	var committed, uncommitted []Op
	offset := int64(headerSize)
	for {
		e, err := j.file.entryAt(offset)
		if err != nil {
			return err
		}
		if e == nil {
			break
		}
		if !e.committed {
			uncommitted = e.ops
			break
		}
		committed = append(committed, e.ops...)
		offset += e.size
	}
	// If a finished entry is damaged, redoing only those before it would turn files back to
	// an earlier state. Leaving the files as they are is safer.
	if intact := offset >= j.file.end; intact {
		if err := each(compact(committed), j.tree.redo); err != nil {
			return err
		}
		if err := each(uncommitted, j.tree.undo); err != nil {
			return err
		}
	}
	if err := j.tree.AfterReplay(); err != nil {
		return err
	}
	return j.Checkpoint()
}
