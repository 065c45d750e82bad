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
		r.ShareStdin(record, old)
	}
	if stops {
		r.submission.Stopped = append(r.submission.Stopped, old)
	}
	old.RestartedAs = record.ID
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
		parent = r.standingParent(old)
		req.Bind = old.Bind
	}
	req.Parent = parent
	req.NoParent = parent == "" || r.ending[old.Sibling(parent)]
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

// successorOf returns the new task that restarts a task, or a restart of it, or else nil.
func (r *restarter) successorOf(key task.Key) *task.Record {
	var seq int64
	for {
		record, err := r.Load(key)
		if err != nil || record.Seq <= seq { // it was removed, and its id may be another's now
			return nil
		}
		if successor := r.successors[record.ID]; successor != nil || record.RestartedAs == "" {
			return successor
		}
		seq = record.Seq
		key = record.Sibling(record.RestartedAs)
	}
}

// keepOrder makes tasks that are restarted together depend on each other as they did.
func (r *restarter) keepOrder() {
	for _, admission := range r.submission.Admissions {
		if admission.Replayed {
			continue
		}
		record := admission.Record
		for _, after := range admission.Restarts.After {
			dependency := r.successorOf(record.Sibling(after.ID))
			if dependency != nil && !r.wouldLoop(record, dependency) {
				record.After = append(slices.Clip(record.After), after.For(dependency.ID))
			}
		}
		r.Save(record)
	}
}
