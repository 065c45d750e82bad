package engine

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// notifyDependents updates the tasks that wait for one that has finished, or become ready.
func (tx *Tx) notifyDependents(record *task.Record) error {
	refs := slices.Collect(tx.Oldest(taskfs.Needing(record.Key())))
	for _, dependent := range tx.Find.Records(slices.DeleteFunc(refs, tx.StopIsDeferred)) {
		if err := tx.meetDependency(dependent, record); err != nil {
			return err
		}
	}
	return nil
}

// meetDependencies lets a task know of those that had finished, or were ready, before it named them.
func (tx *Tx) meetDependencies(record *task.Record, dependencies []*task.Record) error {
	for _, dependency := range dependencies {
		if err := tx.meetDependency(record, dependency); err != nil {
			return err
		}
	}
	return nil
}

// meetDependency lets a task that is still queued know how one of its dependencies stands.
func (tx *Tx) meetDependency(dependent, dependency *task.Record) error {
	if dependent.Status != task.Queued {
		return nil
	}
	if successor := tx.successorToAwait(dependent, dependency); successor != nil {
		dependent.After.AwaitInstead(dependency.ID, successor.ID)
		tx.Save(dependent)
		if err := tx.meetDependency(dependent, successor); err != nil {
			return err
		}
		return tx.meetDependency(dependent, dependency) // it may be named by --after as well
	}
	ready := dependency.CompletedUnchecked() || tx.engine.Inspector.Ready(dependency)
	met := ready && dependent.After.MeetReadiness(dependency.ID)
	if dependency.Status.Active() && !met {
		return nil
	}
	if !dependent.After.Meet(dependency.ID, dependency.Status) {
		return tx.settle(dependent, dependent.After.FailedBy(dependency), tx.Now.Time)
	}
	if dependent.Replaces(dependency.ID) {
		dependent.ReplacedAt = tx.Now.Time
	} else if !dependent.Runnable() {
		tx.SaveInPlace(dependent)
		return nil
	}
	tx.Save(dependent)
	return nil
}

// successorToAwait is the restart of a task that ended before the dependent saw it ready, or nil.
// Whoever restarts a server that is slow to come up still wants what waits for it.
func (tx *Tx) successorToAwait(dependent, dependency *task.Record) *task.Record {
	if dependency.Status.Active() || !dependent.After.AwaitReadiness(dependency.ID) {
		return nil
	}
	successor, err := tx.Find.Successor(dependency)
	tx.engine.Warn(err) // it must not keep the dependency's outcome from being stored
	if successor == nil || !successor.Status.Active() || tx.wouldLoop(dependent, successor) {
		return nil
	}
	return successor
}

// wouldLoop reports whether dependency is record, or waits for it, however indirectly.
// It searches from record's side: a task that is given a dependency seldom has dependents.
func (tx *Tx) wouldLoop(record, dependency *task.Record) bool {
	seen := map[task.Key]bool{record.Key(): true}
	for pending := []*task.Record{record}; len(pending) > 0; pending = pending[1:] {
		awaited := pending[0]
		isAwaited := func(after task.Dependency) bool { return after.ID == awaited.ID }
		for _, dependent := range tx.Find.Members(taskfs.Needing(awaited.Key())) {
			if !seen[dependent.Key()] && slices.ContainsFunc(dependent.After, isAwaited) {
				seen[dependent.Key()] = true
				pending = append(pending, dependent)
			}
		}
	}
	return seen[dependency.Key()]
}
