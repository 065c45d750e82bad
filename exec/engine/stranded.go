package engine

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// StrandedTasks lists the tasks that wait for a sandbox which has gone, to start them or their hooks.
func (c *Contexts) StrandedTasks(f Finder) (refs []taskfs.Ref) {
	for _, id := range f.WaitingContexts() {
		if c.stranded(id) {
			refs = slices.AppendSeq(refs, f.Oldest(taskfs.WaitingIn(id)))
		}
	}
	return refs
}

// CheckStranded refuses a wait for a task that is stranded, or depends on one that is. With
// anyWillDo, one that can end is enough.
func (c *Contexts) CheckStranded(f Finder, targets []*task.Record, anyWillDo bool) error {
	stuckOn := c.stuckTasks(f)
	var refusal error
	for _, target := range targets {
		cause, stuck := stuckOn[target.Key()]
		switch {
		case !stuck && anyWillDo:
			return nil
		case stuck && refusal == nil:
			refusal = fault.Refusedf("waiting for task %s would never end: task %s was submitted from a sandbox that has gone", target.ID, cause).
				Hintf("tasks doctor --repair runs it here, outside that sandbox; tasks cancel %s drops it; %s", cause, fault.SandboxHint)
		}
	}
	return refusal
}

// stuckTasks maps each queued task that cannot start to the id of the stranded task that is why.
func (c *Contexts) stuckTasks(f Finder) map[task.Key]string {
	stuckOn := map[task.Key]string{}
	var mark func(record *task.Record, cause string)
	mark = func(record *task.Record, cause string) {
		if _, marked := stuckOn[record.Key()]; marked || record.Status != task.Queued {
			return
		}
		stuckOn[record.Key()] = cause
		for _, dependent := range f.Members(taskfs.Needing(record.Key())) {
			mark(dependent, cause)
		}
	}
	for _, record := range f.Records(c.StrandedTasks(f)) {
		mark(record, record.ID)
	}
	return stuckOn
}
