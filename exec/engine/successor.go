package engine

import (
	"slices"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// succeed makes the task that restarts old. A refusal comes before anything has changed.
func (r *restarter) succeed(old *task.Record, req *request.Request) error {
	stops := old.Status == task.Running && r.order.mayStop(old)
	r.chooseTies(old, req, stops)
	record, dependencies, err := r.draft(req)
	if err != nil {
		return err
	}
	record.RestartOf = old.ID
	if err := r.checkConfinement(old, record); err != nil {
		return err
	}
	inherits := stops || old.KeepEnv && old.HasEnvironment()
	if inherits {
		record.Caller.Environment = old.Caller.Environment
		record.Caller.Umask = old.Caller.Umask
	}
	if err := r.checkSuccessor(record, stops); err != nil {
		return err
	}
	if err := r.enter(req, record, dependencies); err != nil {
		return err
	}
	if inherits {
		r.KeepEnvironment(record)
	}
	if old.Stdin {
		r.Stdin().Share(record, old)
	}
	if stops {
		r.submission.Stopped = append(r.submission.Stopped, old)
	}
	old.SetSuccessor(record)
	r.Save(old)
	r.successors[old.ID] = record
	r.enlist(req, Admission{Record: record, Restarts: old})
	return nil
}

// chooseTies gives the successor of a running task that task's parent and bound process, whose
// work it goes on with. Any other belongs to its caller.
func (r *restarter) chooseTies(old *task.Record, req *request.Request, stops bool) {
	if old.Status.Active() {
		req.After = []task.Dependency{{ID: old.ID, Any: true}}
	}
	parent := r.caller.Enclosing
	if stops {
		parent = r.parentAfterRestart(old)
		req.Bind = old.Bind
	}
	req.Parent = parent
	req.NoParent = parent == "" || r.ending[old.Sibling(parent)]
}

// parentAfterRestart is standingParent, or its successor if it is stopped too: a tree stays one.
func (r *restarter) parentAfterRestart(record *task.Record) string {
	parent := r.standingParent(record)
	if next := r.successors[parent]; next != nil && r.ending[record.Sibling(parent)] {
		return next.ID
	}
	return parent
}

// standingParent is the id of a task's parent, unless that has been stopped or removed.
func (r *restarter) standingParent(record *task.Record) string {
	if record.Parent == "" {
		return ""
	}
	parent, err := r.Load(record.Sibling(record.Parent))
	if err != nil || parent.Seq > record.Seq || r.wasStopped(parent) {
		return ""
	}
	return parent.ID
}

// checkConfinement takes no task out of its sandbox unasked.
func (r *restarter) checkConfinement(old, record *task.Record) error {
	if err := checkReplaceable(old, record); err != nil {
		return err
	}
	if r.order.OfSet && record.Caller.Escapes(old.Caller) {
		return fault.Refusedf("it ran in a sandbox or container, and would now be confined differently").Hintf("if it should: tasks restart %s", old.ID)
	}
	return nil
}

// checkReplaceable refuses to stop a running task for a successor across a sandbox's boundary. That
// one would escape the sandbox, or end with it.
func checkReplaceable(old, successor *task.Record) error {
	if old.Status != task.Running || old.StoppedForGood() || old.Caller.ConfinedAs(successor.Caller) {
		return nil
	}
	return fault.Refusedf("task %s runs on the other side of a sandbox's boundary, and would come back on this one", old.ID).
		Hintf("do this from there, or cancel it first")
}

// checkSuccessor looks for the program now, where finding it missing later would cost a running
// task its life, or the other tasks their restart.
func (r *restarter) checkSuccessor(record *task.Record, stops bool) error {
	if _, err := r.inherited(record); err != nil {
		return fault.Refusedf("%w", err).Hintf("submit it anew with tasks run")
	}
	if r.alone && !stops {
		return nil
	}
	queue := r.queues.Get(record.Queue)
	return r.checkCommand(record, task.Grant{Placement: queue.Placement})
}

// LatestRun follows a task's restarts to the last. It is nil if one of them has been removed.
func (f Finder) LatestRun(key task.Key) *task.Record {
	record, err := f.Load(key)
	for err == nil && record != nil && record.RestartedAs != "" {
		record, err = f.Successor(record)
	}
	if err != nil { // one that cannot be read is as good as removed
		return nil
	}
	return record
}

// replacementFor returns the restart that takes the place of a task's dependency, or nil. That is one made
// just now or, if the dependency was never met, an earlier one that is still active.
func (r *restarter) replacementFor(old *task.Record, after task.Dependency) *task.Record {
	latest := r.Find.LatestRun(old.Sibling(after.ID))
	switch {
	case latest == nil || latest.ID == after.ID:
		return nil
	case r.successors[latest.RestartOf] != nil, !after.Met && latest.Status.Active():
		return latest
	}
	return nil
}

// stillOwed reports whether a task needed another to succeed, and no run of that is known to have.
func (r *restarter) stillOwed(old *task.Record, after task.Dependency) bool {
	if after.Met || after.Any {
		return false
	}
	latest := r.Find.LatestRun(old.Sibling(after.ID))
	return latest == nil || latest.Status != task.Completed
}

// orderOf is a task's dependencies, with those that earlier restarts have dropped.
func (r *restarter) orderOf(old *task.Record) task.Dependencies {
	order := slices.Clone(old.After)
	for _, after := range old.OnceAfter {
		// Nothing has kept it from being removed, so a younger task may have its id.
		if dependency, err := r.Load(old.Sibling(after.ID)); err == nil && dependency.Seq < old.Seq {
			order = append(order, after)
		}
	}
	return order
}

// rememberDropped keeps a dependency that a new task does without, as one that has been met.
func (r *restarter) rememberDropped(record *task.Record, after task.Dependency) {
	latest := r.Find.LatestRun(record.Sibling(after.ID))
	if latest == nil || latest.ID == record.ID { // it has gone, or was only the task that it replaced
		return
	}
	dropped := after.For(latest.ID)
	dropped.Met = true
	if !slices.Contains(record.OnceAfter, dropped) {
		record.OnceAfter = append(record.OnceAfter, dropped)
	}
}

// keepOrder makes the new tasks depend on the restarts of their dependencies.
func (r *restarter) keepOrder() error {
	for i, admission := range r.submission.Admissions {
		if admission.Replayed {
			continue
		}
		record := admission.Record
		var dependencies []*task.Record
		for _, after := range r.orderOf(admission.Restarts) {
			dependency := r.replacementFor(admission.Restarts, after)
			if dependency != nil && !r.wouldLoop(record, dependency) {
				record.AddDependency(after.For(dependency.ID))
				dependencies = append(dependencies, dependency)
				continue
			}
			r.rememberDropped(record, after)
			if r.stillOwed(admission.Restarts, after) {
				r.submission.Admissions[i].Dropped = append(r.submission.Admissions[i].Dropped, after.ID)
			}
		}
		r.Save(record)
		if err := r.meetDependencies(record, dependencies); err != nil {
			return err
		}
	}
	return nil
}
