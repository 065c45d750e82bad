package engine

import (
	"errors"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Repair mends the root's files, then frees the tasks that wait for what can no longer
// come. It returns the problems that it set out to mend.
func (e *Engine) Repair(progress func(done, total int)) ([]taskfs.Problem, error) {
	// Once a task has been set aside, nobody could stop it.
	for _, run := range e.root.View().Running() {
		e.Warn(reconciler{e}.killIfUnreadable(run))
	}
	found, err := e.root.Repair(progress)
	if err != nil {
		return nil, err
	}
	if err := e.root.Sweep(); err != nil {
		return found, err
	}
	if err := e.Transact((*Tx).reviveQueued); err != nil {
		return found, err
	}
	e.Reconcile()
	return found, nil
}

// reviveQueued frees tasks from waiting for a dependency that was set aside, or for a
// sandbox that has gone.
func (tx *Tx) reviveQueued() error {
	waiting := tx.Find.Members(taskfs.DueHooks)
	for _, owner := range tx.Owners() {
		waiting = append(waiting, tx.Find.Members(taskfs.WithStatus(owner, task.Queued))...)
	}
	for _, record := range waiting {
		tx.adoptIfStranded(record)
		if err := tx.recheckDependencies(record); err != nil {
			return err
		}
	}
	tx.changes().Timers = true // the index is new, so launchers must read it again
	return tx.forceDispatch()
}

// adoptIfStranded moves a task out of a sandbox that has gone. It keeps its limits.
func (tx *Tx) adoptIfStranded(record *task.Record) {
	e, caller := tx.engine, &record.Caller
	switch {
	case caller.Context == "" && caller.Space.Sandboxed() && !e.here.CanManage(caller.Space):
	case e.Stranded(caller.Context):
		caller.Context = caller.Context.MovedTo(e.context())
	default:
		return
	}
	caller.Space = e.here
	tx.Save(record)
}

func (tx *Tx) recheckDependencies(record *task.Record) error {
	for _, after := range record.After {
		if after.Met {
			continue
		}
		status := task.Failed // of one that is gone
		dependency, err := tx.Load(record.Sibling(after.ID))
		if err == nil {
			status = dependency.Status
		} else if !errors.Is(err, taskfs.ErrNoTask) {
			return err
		}
		if err := tx.meetDependency(record, after.ID, status); err != nil {
			return err
		}
	}
	return nil
}
