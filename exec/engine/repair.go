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
		e.Warn(e.reconciler().killIfUnreadable(run))
	}
	found, err := e.root.Doctor().Repair(progress)
	if err != nil {
		return nil, err
	}
	if err := e.root.Sweep(); err != nil {
		return found, err
	}
	var moved []task.Key
	err = e.Transact(func(tx *Tx) (err error) {
		moved, err = reviver{tx}.reviveQueued()
		return err
	})
	if err != nil {
		return found, err
	}
	for _, key := range moved {
		found = append(found, taskfs.Problem{Path: e.root.Dir(key).Path(), Message: "it waited for a sandbox that has gone, and now runs outside it"})
	}
	e.Reconcile()
	return found, nil
}

// TakeOverQueued is for a root that has just been adopted. The tasks that waited on its
// last host run here, however this process is confined. Those of a sandbox still wait.
func (e *Engine) TakeOverQueued() error {
	return e.Transact(func(tx *Tx) error {
		r := reviver{tx}
		for _, record := range r.waitingTasks() {
			if id := record.Caller.Context; id != "" && !id.Confined() && e.Contexts.own().Confined() {
				r.moveHere(record)
			}
		}
		return tx.forceDispatch()
	})
}

// reviver is a transaction that frees tasks from waiting for what can no longer come.
type reviver struct{ *Tx }

// reviveQueued frees tasks from waiting for a dependency that was set aside, or for a
// sandbox that has gone. It returns those that it moved out of one.
func (r reviver) reviveQueued() (moved []task.Key, err error) {
	e := r.engine
	for _, record := range r.waitingTasks() {
		caller := record.Caller
		ofFirstRelease := caller.Context == "" && caller.Space.Sandboxed() && !e.here.CanManage(caller.Space)
		if ofFirstRelease || e.Contexts.stranded(caller.Context) {
			r.moveHere(record)
			moved = append(moved, record.Key())
		}
		if err := r.recheckDependencies(record); err != nil {
			return nil, err
		}
	}
	r.changes().Timers = true // the index is new, so launchers must read it again
	return moved, r.forceDispatch()
}

// waitingTasks loads those that are queued, and those whose hook is due.
func (r reviver) waitingTasks() []*task.Record {
	waiting := r.Find.Members(taskfs.DueHooks)
	for _, owner := range r.Owners() {
		waiting = append(waiting, r.Find.Members(taskfs.WithStatus(owner, task.Queued))...)
	}
	return waiting
}

// moveHere makes a task one that was submitted where this process is. It keeps its limits.
func (r reviver) moveHere(record *task.Record) {
	record.Caller.Space = r.engine.here
	if id := record.Caller.Context; id != "" {
		record.Caller.Context = id.MovedTo(r.engine.Contexts.own())
	}
	r.Save(record)
}

func (r reviver) recheckDependencies(record *task.Record) error {
	for _, after := range record.After {
		if after.Met {
			continue
		}
		dependency, err := r.Load(record.Sibling(after.ID))
		if errors.Is(err, taskfs.ErrNoTask) {
			dependency = &task.Record{ID: after.ID, Status: task.Failed}
		} else if err != nil {
			return err
		}
		if err := r.meetDependency(record, dependency); err != nil {
			return err
		}
	}
	return nil
}
