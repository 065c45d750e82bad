package exec

import (
	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// identity is who is calling: the owner whose tasks it sees, the task that it is inside, and so in
// whose name it starts and stops tasks.
type identity struct {
	options Options
	// enclosing is the id of the task that the caller is inside, or empty.
	enclosing func() string
}

// ownerName is the owner as the index knows it.
func (who *identity) ownerName() string { return task.FileName(who.options.Owner) }

// ownerNames lists the caller's owner, or all of them.
func (who *identity) ownerNames(f engine.Finder, all bool) []string {
	if all {
		return f.Owners()
	}
	return []string{who.ownerName()}
}

func (who *identity) key(id string) task.Key { return task.KeyOf(who.options.Owner, id) }

// enclosingKey is the task that the caller is inside, or empty.
func (who *identity) enclosingKey() task.Key {
	if who.enclosing() == "" {
		return ""
	}
	return who.key(who.enclosing())
}

// inside returns the key of the caller's task, for a verb that makes sense only there.
func (who *identity) inside(verb string) (task.Key, error) {
	if who.enclosing() == "" {
		return "", engine.ErrNotInside(verb)
	}
	return who.key(who.enclosing()), nil
}

// lineage is the task that the caller is inside, and that task's ancestors.
func (who *identity) lineage(f engine.Finder) map[task.Key]bool {
	lineage := map[task.Key]bool{}
	if key := who.enclosingKey(); key != "" {
		for _, record := range f.Lineage(key) {
			lineage[record.Key()] = true
		}
	}
	return lineage
}

func (who *identity) caller() engine.Caller {
	return engine.Caller{Owner: who.options.Owner, Enclosing: who.enclosing(), Umask: who.options.Umask}
}

func (who *identity) requester() task.Requester {
	if id := who.enclosing(); id != "" && who.options.Requester == task.ByUser {
		return task.ByTask(id)
	}
	return who.options.Requester
}

func (who *identity) stopOrder(origin task.Origin, grace units.Duration) engine.StopOrder {
	order := engine.StopOrder{Stop: task.NewStop(origin, who.requester(), proc.Now().Time), Grace: grace}
	order.ByCancel = origin != task.OriginProcess
	return order
}

// failFastOrder stops tasks because another has failed.
func (who *identity) failFastOrder(culprit *Task) engine.StopOrder {
	return engine.FailFastOrder(culprit.record, who.requester(), proc.Now().Time)
}

// replacementOrder stops tasks whose restarts are queued behind them.
func (who *identity) replacementOrder() engine.StopOrder {
	order := who.stopOrder(task.OriginTargeted, units.Unset)
	order.Reason = "it was restarted"
	return order
}
