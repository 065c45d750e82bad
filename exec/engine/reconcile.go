package engine

import (
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// reconciler acts on what Inspect finds.
type reconciler struct{ *Engine }

// Reconcile brings the records in line with what is alive. In a root that needs
// nothing it takes no lock, and costs one probe for each running task and launcher.
func (e *Engine) Reconcile() {
	if !e.recoverRoot() {
		return
	}
	e.WarnUnlessReadOnly(e.finishStops())
	f := e.Finder()
	e.checkRunning(f)
	e.WarnUnlessReadOnly(e.reviveLaunchers(f))
	if !f.Dispatched() && !e.Contexts.retired() {
		e.WarnUnlessReadOnly(e.Transact((*Tx).forceDispatch))
	}
	e.Warn(f.Err())
	e.StartRetention()
}

// checkRunning reads the record only of a task whose line in the index gives cause.
func (e *Engine) checkRunning(f Finder) {
	r := reconciler{e}
	now := proc.Now()
	leaseLapsed := false
	for _, run := range f.Running() {
		late := run.Overdue != 0 && run.Overdue < now.Uptime
		if late || r.Inspector.probe(run.Key) == task.Absent {
			r.WarnUnlessReadOnly(r.check(run))
		}
		leaseLapsed = leaseLapsed || len(run.Leases) > 0 && !run.LeasesExpire.IsZero() && run.LeasesExpire.Before(now.Time)
	}
	if leaseLapsed && f.Queued() > 0 { // its supervisor is frozen, or it would have done this
		r.WarnUnlessReadOnly(r.Transact((*Tx).forceDispatch))
	}
}

func (r reconciler) check(run taskfs.Running) error {
	record, err := r.root.Load(run.Key)
	if isUnreadable(err) || err == nil && record.Status != task.Running {
		return r.evict(run.Key)
	}
	if err != nil {
		return err
	}
	verdict := r.Inspector.Inspect(record)
	if verdict.Condition == task.Overdue {
		return r.enforceDeadline(record)
	}
	return r.recoverTask(record, verdict)
}
