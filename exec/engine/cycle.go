package engine

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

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
