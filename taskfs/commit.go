package taskfs

import (
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// A checkpoint syncs the whole file system, which can be slow. Supervisors take
// one when nobody waits for them; any transaction does if they have not.
const (
	checkpointWanted = 8 << 20
	checkpointForced = 32 << 20
)

// commit takes ops through the four steps of a transaction. alongside makes, in
// step 2, whatever cannot be journaled. An error means that nothing changed.
func (r *Root) commit(j *journal, ops []op, alongside []func() error) error {
	size, err := r.stage(j, ops)
	if IsFull(err) && j.end > headerSize && r.checkpoint(j) == nil {
		size, err = r.stage(j, ops)
	}
	if err != nil {
		return err
	}
	if err := inOrder(alongside...); err != nil {
		return r.rollBack(j, ops, err)
	}
	if err := j.commit(); err != nil {
		if j.uncommit() == nil {
			return r.rollBack(j, ops, err)
		}
		return err
	}
	// The transaction stands. What fails from here on, the next one completes.
	if each(ops, r.publish) == nil || each(ops, r.redo) == nil {
		_ = r.conclude(j, &entry{ops: ops, size: size})
	}
	return nil
}

func (r *Root) stage(j *journal, ops []op) (int64, error) {
	size, err := j.begin(ops)
	if err == nil {
		err = each(ops, r.prepare)
	}
	if err != nil {
		return 0, r.rollBack(j, ops, err)
	}
	return size, nil
}

// rollBack returns cause. If it fails itself, the entry stays for recover.
func (r *Root) rollBack(j *journal, ops []op, cause error) error {
	if each(ops, r.undo) == nil {
		_ = j.abandon()
	}
	return cause
}

// conclude retires a published entry. One that discards a task ends the journal:
// redone later, it would discard a new task of the same id.
func (r *Root) conclude(j *journal, e *entry) error {
	if j.end+e.size > checkpointForced || slices.ContainsFunc(e.ops, func(o op) bool { return o.kind == opDiscard }) {
		return r.checkpoint(j)
	}
	return j.done(e.size)
}

// checkpoint makes the files durable by themselves, and empties the journal.
func (r *Root) checkpoint(j *journal) error {
	if err := disk.SyncAll(r.path); err != nil {
		return err
	}
	return j.reset(r.host.Boot)
}

// Checkpoint empties the journal if it has grown long.
func (r *Root) Checkpoint() error {
	long := func(j *journal) bool { return j.end > checkpointWanted }
	if !r.peekJournal(long) {
		return nil
	}
	if err := r.Flush(); err != nil {
		return err
	}
	return r.exclusively(func(j *journal) error {
		if !long(j) {
			return nil
		}
		return r.checkpoint(j)
	})
}

// Flush does most of a checkpoint's waiting ahead of it, where that holds nobody up.
func (r *Root) Flush() error { return disk.SyncAll(r.path) }

func (r *Root) peekJournal(test func(*journal) bool) bool {
	j, err := openJournal(r.abs(journalFile), unix.O_RDONLY)
	if err != nil {
		return false
	}
	defer j.Close()
	return j.generation != 0 && test(j)
}

// exclusively runs work under the lock, on a root with nothing left to recover.
func (r *Root) exclusively(work func(*journal) error) error {
	if !r.Exists() {
		return ErrNoRoot
	}
	return r.locked(func() error {
		j, err := r.openJournalForWriting()
		if err != nil {
			return err
		}
		defer j.Close()
		indexLost := r.indexLost()
		if err := r.recover(j); err != nil {
			return err
		}
		if indexLost {
			if err := r.rebuildIndex(j); err != nil {
				return err
			}
		}
		return work(j)
	})
}

// Recover finishes what a crash or a reboot left unfinished. It does not wait for
// a transaction that is merely in progress.
func (r *Root) Recover() error {
	needed := r.indexLost() || r.peekJournal(func(j *journal) bool {
		return j.boot != r.host.Boot || j.begun(j.end) && !disk.IsLocked(r.abs(lockFile))
	})
	if !needed {
		return nil
	}
	return r.exclusively(func(*journal) error { return nil })
}

func (r *Root) recover(j *journal) error {
	switch {
	case j.generation == 0:
		return inOrder(
			func() error { return disk.MakeDir(r.abs(envDir)) },
			func() error { return disk.SyncDir(r.path) },
			func() error { return j.reset(r.host.Boot) },
		)
	case j.boot != r.host.Boot:
		return r.replay(j)
	case !j.begun(j.end):
		return nil
	}
	e, err := j.entryAt(j.end)
	switch {
	case err != nil:
		return err
	case e == nil:
		return j.abandon()
	case !e.committed:
		if err := each(e.ops, r.undo); err != nil {
			return err
		}
		return j.abandon()
	}
	if err := j.Sync(); err != nil { // its writer may have died before syncing
		return err
	}
	if err := each(e.ops, r.redo); err != nil {
		return err
	}
	return r.conclude(j, e)
}

// replay redoes the whole journal: a power cut may have dropped any write to the
// files since the last checkpoint.
func (r *Root) replay(j *journal) error {
	var committed, uncommitted []op
	offset := int64(headerSize)
	for {
		e, err := j.entryAt(offset)
		if err != nil {
			return err
		}
		if e == nil {
			break
		} else if !e.committed {
			uncommitted = e.ops
			break
		}
		committed, offset = append(committed, e.ops...), offset+e.size
	}
	// Part of a damaged journal would turn records back; the files are the better bet.
	if offset >= j.end {
		if err := each(netEffect(committed), r.redo); err != nil {
			return err
		}
		if err := each(uncommitted, r.undo); err != nil {
			return err
		}
	}
	if err := r.sweepEnvironments(); err != nil {
		return err
	}
	return r.checkpoint(j)
}
