package engine

import (
	"fmt"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// reconciler acts on what its Inspector finds.
type reconciler struct {
	*Inspector
	transactor
}

func (e *Engine) reconciler() reconciler { return reconciler{e.Inspector, e} }

// Reconcile brings the records in line with what is alive. In a root that needs
// nothing it takes no lock, and costs one probe for each running task and launcher.
func (e *Engine) Reconcile() {
	r := e.reconciler()
	if !r.recoverRoot() {
		return
	}
	e.WarnUnlessReadOnly(e.stopSettler().finishAbandoned())
	f := e.Finder()
	r.checkRunning(f)
	e.WarnUnlessReadOnly(r.reviveLaunchers(f))
	if !f.Dispatched() && !e.Contexts.retired() {
		e.WarnUnlessReadOnly(e.Transact((*Tx).forceDispatch))
	}
	e.Warn(f.Err())
	e.Retention.StartIfDue()
}

// recoverRoot finishes what a crash, a reboot or a restore left undone, and reports whether the
// root's tasks are this caller's to reconcile. If they are not, it says so.
func (r reconciler) recoverRoot() (own bool) {
	err := r.root.Recover()
	if foreign := taskfs.AsForeign(err); foreign != nil {
		shown := "its tasks are shown as recorded"
		if foreign.Unindexed {
			shown = "it has no index, so its tasks are found only by id until tasks doctor --adopt"
		}
		r.Warn(fmt.Errorf("%s; %s", foreign.Summary(), shown))
		return false
	}
	r.WarnUnlessReadOnly(err)
	if err == nil {
		r.WarnUnlessReadOnly(r.root.DropAbandonedBatches())
	}
	return err == nil || r.root.Ownership().Check() == nil
}

// checkRunning reads the record only of a task whose line in the index gives cause.
func (r reconciler) checkRunning(f Finder) {
	now := proc.Now()
	leaseLapsed := false
	for _, run := range f.Running() {
		late := run.Overdue != 0 && run.Overdue < now.Uptime
		if late || r.probe(run.Key) == task.Absent {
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
	verdict := r.Inspect(record)
	if verdict.Condition == task.Overdue {
		return r.enforceDeadline(record)
	}
	return r.recoverTask(record, verdict)
}

// reviveLaunchers replaces the launchers that have gone, where this process may.
func (r reconciler) reviveLaunchers(f Finder) error {
	var orphaned []task.ContextID
	for _, id := range f.WaitingContexts() {
		if !r.root.Launchers().Alive(id) && r.contexts.routeTo(id) != routeNone {
			orphaned = append(orphaned, id)
		}
	}
	if r.contexts.retired() || len(orphaned) == 0 && !r.contexts.needsOwnLauncher(f) {
		return nil
	}
	return r.Transact(func(tx *Tx) error {
		tx.changes().Merge(taskfs.Changes{Contexts: orphaned})
		tx.plan.checkWatcher = true
		return tx.fireTimers()
	})
}
