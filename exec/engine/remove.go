package engine

import (
	"errors"
	"iter"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// Chooser reports whether to remove a task, given why it may not go, if so.
type Chooser func(record *task.Record, refusal error) bool

// remover removes tasks a slice at a time. Each transaction checks its tasks again, and only moves
// them to the trash, which is emptied without the lock while the next is under way.
type remover struct {
	engine   *Engine
	choose   Chooser
	removed  []string // the ids
	emptying parallel.Job
}

// Remove removes each task that choose accepts, or in a dry run only lists it. It returns their
// ids, even with an error. A task need not come with its record.
func (e *Engine) Remove(tasks iter.Seq[taskfs.Reading], dryRun bool, choose Chooser) (ids []string, err error) {
	r := &remover{engine: e, choose: choose}
	if dryRun {
		err = r.preview(tasks)
	} else {
		err = r.removeAll(tasks)
	}
	return r.removed, err
}

// Unread yields tasks without their records, for Remove.
func Unread(keys []task.Key) iter.Seq[taskfs.Reading] {
	return func(yield func(taskfs.Reading) bool) {
		for _, key := range keys {
			if !yield(taskfs.Reading{Ref: taskfs.Ref{Key: key}}) {
				return
			}
		}
	}
}

func (r *remover) removeAll(tasks iter.Seq[taskfs.Reading]) error {
	e := r.engine
	if !e.root.Exists() {
		return nil
	}
	defer r.awaitTrash()
	size := 2 * taskfs.SliceSize() // a task is removed in less time than it is settled in
	for slice := range taskfs.InSlices(tasks, size) {
		if len(r.removed) == 0 && len(slice) == size { // each transaction copies what the journal holds
			e.WarnUnlessReadOnly(e.root.Journal().Checkpoint())
		}
		if err := r.remove(slice); err != nil {
			return err
		}
	}
	if len(r.removed) == 0 { // a removal that was killed may have left some
		r.emptyTrash()
	}
	return nil
}

func (r *remover) preview(tasks iter.Seq[taskfs.Reading]) error {
	f := r.engine.Finder()
	for t := range tasks {
		if record := r.chosen(f, t.Key); record != nil {
			r.removed = append(r.removed, record.ID)
		}
	}
	return f.Err()
}

// chosen returns a task's record if the task is to go, and otherwise nil.
func (r *remover) chosen(f Finder, key task.Key) *task.Record {
	record, err := f.Load(key)
	r.engine.WarnUnlessRemoved(err)
	if err != nil || !r.choose(record, f.CheckRemovable(record)) {
		return nil
	}
	return record
}

// remove takes one transaction, if the disk has room to journal that.
func (r *remover) remove(slice []taskfs.Reading) error {
	var ids []string
	r.engine.root.TxLock().GiveWay()
	err := r.engine.Transact(func(tx *Tx) error {
		tx.LoadSlice(slice)
		for _, t := range slice {
			if record := r.chosen(tx.Find, t.Key); record != nil {
				tx.Discard(record)
				ids = append(ids, record.ID)
			}
		}
		return nil
	})
	if taskfs.IsFull(err) && len(slice) > 1 {
		return r.removeInParts(slice)
	}
	if err != nil {
		return err
	}
	r.removed = append(r.removed, ids...)
	r.emptyTrash()
	return nil
}

func (r *remover) removeInParts(slice []taskfs.Reading) error {
	for part := range slices.Chunk(slice, max(len(slice)/4, 1)) {
		r.awaitTrash()
		if err := r.remove(part); err != nil {
			return err
		}
	}
	return nil
}

// emptyTrash begins to free the space of what has been removed so far.
func (r *remover) emptyTrash() {
	r.awaitTrash()
	trash, err := r.engine.root.Trash()
	r.engine.WarnUnlessReadOnly(err)
	r.emptying.Start(trash.Empty)
}

func (r *remover) awaitTrash() { r.engine.WarnUnlessReadOnly(r.emptying.Wait()) }

// CheckRemovable says why a task may not be removed, if so.
func (f Finder) CheckRemovable(record *task.Record) error {
	if record.Status.Active() {
		return ErrStillActive(record)
	}
	if record.OnFinishIsDue {
		return fault.Refusedf("the --on-finish command of task %s has yet to start", record.ID).
			Hintf("if it waits for a sandbox that has gone, tasks doctor says so")
	}
	if owner, _ := record.Key().Split(); f.Active(owner) == 0 { // only a task of the same owner can need it
		return f.Err()
	}
	needing := slices.Collect(f.Oldest(taskfs.Needing(record.Key())))
	for other := range f.Each(append(needing, f.DescendantRefs(record.Key())...)) {
		if other.Status.Active() {
			return errStillNeeded(record, other)
		}
	}
	keeper, err := f.keeperOfStep(record)
	if keeper != nil {
		return errStillNeeded(record, keeper)
	}
	return errors.Join(err, f.Err())
}

func errStillNeeded(record, by *task.Record) error {
	return fault.Refusedf("task %s is still needed by task %s, which is %s", record.ID, by.ID, by.Status)
}
