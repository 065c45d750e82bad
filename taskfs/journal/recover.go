package journal

import (
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// NeedsRecovery reports, without the lock, whether a crash or a reboot has left work for
// Recover. An unfinished entry does not count while locked reports true: its writer is alive.
func NeedsRecovery(tree *Tree, locked func() bool) bool {
	return peek(tree, func(f *file) bool {
		return f.boot != tree.Boot || f.begun(f.end) && !locked()
	})
}

// Publishing returns, without the lock, the place of a committed entry that is not done yet, or 0.
func Publishing(tree *Tree) (offset int64) {
	peek(tree, func(f *file) bool {
		if f.committedAt(f.end) {
			offset = f.end
		}
		return true
	})
	return offset
}

// Recover finishes or undoes whatever the last holder of the lock left half done.
func (j *Journal) Recover() error {
	switch f := j.file; {
	case f.generation == 0:
		return j.initialize()
	case j.Rebooted():
		return j.Replay(func(Op) bool { return true })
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
	if err := each(j.tree.unpublished(e.ops), j.tree.redo); err != nil {
		return err
	}
	return j.retire(e)
}

// unpublished leaves out of an entry of this boot each put that is no longer staged, and is then
// patched. Its file differs from its data by now, so redo would write it again, which needs room.
func (t *Tree) unpublished(ops []Op) []Op {
	patched := map[string]bool{}
	for _, o := range ops {
		if o.Kind == Patch {
			patched[o.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(ops), func(o Op) bool {
		if o.Kind != Put || !patched[o.Path] {
			return false
		}
		_, err := disk.Size(t.abs(o.Path) + disk.StagedSuffix)
		return errors.Is(err, fs.ErrNotExist) // after any other error, redo is the safe course
	})
}

// Rebooted reports whether Recover will redo the whole journal.
func (j *Journal) Rebooted() bool { return j.file.generation != 0 && j.file.boot != j.tree.Boot }

// Replay redoes the ops of the whole journal that keep accepts, because a power cut or a
// backup may have missed any write to the files since the last checkpoint.
func (j *Journal) Replay(keep func(Op) bool) error {
	if j.file.generation == 0 {
		return j.initialize()
	}
	committed, uncommitted, err := j.file.contents()
	if err != nil {
		return err
	}
	committed = slices.DeleteFunc(committed, func(o Op) bool { return !keep(o) })
	if err := each(committed, j.tree.redo); err != nil {
		return err
	}
	if err := each(uncommitted, j.tree.undo); err != nil {
		return err
	}
	if err := j.tree.AfterReplay(); err != nil {
		return err
	}
	return j.Checkpoint()
}

// Committed returns the ops that a replay would redo. It needs no lock, and writes nothing.
func Committed(tree *Tree) ([]Op, error) {
	f, err := openFile(tree.abs(fileName), unix.O_RDONLY)
	if err != nil {
		return nil, disk.IgnoreMissing(err)
	}
	defer f.Close()
	if f.generation == 0 {
		return nil, nil
	}
	committed, _, err := f.contents()
	return committed, err
}

// contents returns the committed ops, compacted, and those of a last entry that is not committed.
func (f *file) contents() (committed, uncommitted []Op, err error) {
	offset := int64(headerSize)
	for {
		e, err := f.entryAt(offset)
		if err != nil {
			return nil, nil, err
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
	if offset < f.end {
		return nil, nil, nil
	}
	return compact(committed), uncommitted, nil
}
