package exec

import (
	"iter"
	"slices"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// chooser reports whether to remove a task, given why it may not go, if so.
type chooser func(record *task.Record, refusal error) bool

// remover removes tasks a slice at a time. Each transaction checks its tasks again, and only moves
// them to the trash, which is emptied without the lock while the next is under way.
type remover struct {
	*Removal
	engine   *engine.Engine
	choose   chooser
	emptying parallel.Job
}

// discard removes each task that choose accepts, or in a dry run lists it. A task need not come
// with its record.
func discard(e *engine.Engine, tasks iter.Seq[taskfs.Reading], dryRun bool, choose chooser) (*Removal, error) {
	r := &remover{Removal: &Removal{RemovedIDs: []string{}, DryRun: dryRun}, engine: e, choose: choose}
	if dryRun {
		return r.Removal, r.preview(tasks)
	}
	if !e.Root().Exists() {
		return r.Removal, nil
	}
	defer r.awaitTrash()
	size := 2 * taskfs.SliceSize() // a task is removed in less time than it is settled in
	for slice := range taskfs.InSlices(tasks, size) {
		if r.RemovedCount == 0 && len(slice) == size { // each transaction copies what the journal holds
			e.WarnUnlessReadOnly(e.Root().Journal().Checkpoint())
		}
		if err := r.remove(slice); err != nil {
			return r.Removal, err
		}
	}
	if r.RemovedCount == 0 { // a removal that was killed may have left some
		r.emptyTrash()
	}
	return r.Removal, nil
}

func (r *remover) preview(tasks iter.Seq[taskfs.Reading]) error {
	f := r.engine.Finder()
	for t := range tasks {
		if record := r.chosen(f, t.Key); record != nil {
			r.add(record.ID)
		}
	}
	return f.Err()
}

// chosen returns a task's record if the task is to go, and otherwise nil.
func (r *remover) chosen(f engine.Finder, key task.Key) *task.Record {
	record, err := f.Load(key)
	r.engine.WarnUnlessRemoved(err)
	if err != nil || !r.choose(record, checkRemovable(f, record)) {
		return nil
	}
	return record
}

// remove takes one transaction, if the disk has room to journal that.
func (r *remover) remove(slice []taskfs.Reading) error {
	var ids []string
	r.engine.Root().TxLock().GiveWay()
	err := r.engine.Transact(func(tx *engine.Tx) error {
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
	r.add(ids...)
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
	trash, err := r.engine.Root().Trash()
	r.engine.WarnUnlessReadOnly(err)
	r.emptying.Start(trash.Empty)
}

func (r *remover) awaitTrash() { r.engine.WarnUnlessReadOnly(r.emptying.Wait()) }
