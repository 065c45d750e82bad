package engine

import (
	"encoding/json"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// launcherPlan is what a transaction asks of launchers.
type launcherPlan struct {
	wake    []task.ContextID // these have been handed something
	created []task.ContextID // these are new, and need no waking
	// unfinished means that something was left undone which another process may be able to do.
	unfinished bool
}

// arrangeLaunchers sees to it that each context with waiting tasks has a launcher, that one
// with none loses it, and that someone watches the timers.
func (tx *Tx) arrangeLaunchers() error {
	e, changes := tx.engine, tx.changes()
	if e.Contexts.retired() {
		if tx.plan.unfinished || changes.Timers || changes.Hooks || len(changes.Contexts) > 0 {
			tx.afterCommit = append(tx.afterCommit, e.Contexts.passToLaunchers)
		}
		return nil
	}
	for _, id := range changes.Contexts {
		if err := tx.matchLauncher(id); err != nil {
			return err
		}
	}
	for _, id := range tx.plan.wake {
		tx.Launchers().Wake(id)
	}
	if tx.plan.unfinished && !e.Contexts.isLauncher() { // launchers would wake each other for ever
		tx.afterCommit = append(tx.afterCommit, e.root.Launchers().NotifyAll)
	}
	if changes.Timers || changes.Hooks {
		tx.Launchers().WakeAll()
	}
	if (changes.Timers || changes.Hooks || tx.lookForChores) && e.Contexts.needsOwnLauncher(tx.Find) {
		return tx.createLauncher(e.Contexts.own())
	}
	return nil
}

// matchLauncher gives a context a launcher if it needs one, and retires one that is idle.
func (tx *Tx) matchLauncher(id task.ContextID) error {
	e := tx.engine
	if e.Contexts.isLauncher() && id == e.Contexts.own() { // it looks after itself
		return nil
	}
	alive := e.root.Launchers().Alive(id)
	needed := tx.Any(taskfs.WaitingIn(id))
	switch {
	case alive && !needed:
		tx.wakeLauncher(id)
	case !alive && !needed:
		tx.Launchers().Release(id)
	case !alive && e.Contexts.routeTo(id) != routeNone:
		return tx.createLauncher(id)
	}
	return nil
}

func (tx *Tx) wakeLauncher(id task.ContextID) {
	if !slices.Contains(tx.plan.wake, id) && !slices.Contains(tx.plan.created, id) {
		tx.plan.wake = append(tx.plan.wake, id)
	}
}

// createLauncher starts a launcher after the commit: for this process's own context, or as a
// stand-in with the limits that the context's tasks have recorded.
func (tx *Tx) createLauncher(id task.ContextID) error {
	e := tx.engine
	if tx.startNothing || slices.Contains(tx.plan.created, id) || !canHaveLauncher() {
		return nil
	}
	tx.plan.created = append(tx.plan.created, id)
	role, args := RoleLauncher, []string{string(id)}
	if id != e.Contexts.own() {
		limits, err := json.Marshal(tx.limitsOf(id))
		if err != nil {
			return err
		}
		role = RoleStandIn
		args = append(args, string(limits))
	}
	fifo, err := tx.Launchers().Create(id)
	if err != nil {
		return err
	}
	tx.afterCommit = append(tx.afterCommit, func() {
		e.Warn(e.startHelper(role, fifo.Files(), args...))
		fifo.Close()
	})
	return nil
}

func (tx *Tx) limitsOf(id task.ContextID) task.Limits {
	for ref := range tx.Oldest(taskfs.WaitingIn(id)) {
		if record, err := tx.Load(ref.Key); err == nil {
			return workableLimits(record.Caller.Limits)
		}
	}
	return task.Limits{} // no task of it can be read, so none will start
}

// reviveLaunchers replaces the launchers that have gone, where this process may.
func (e *Engine) reviveLaunchers(f Finder) error {
	var orphaned []task.ContextID
	for _, id := range f.WaitingContexts() {
		if !e.root.Launchers().Alive(id) && e.Contexts.routeTo(id) != routeNone {
			orphaned = append(orphaned, id)
		}
	}
	if e.Contexts.retired() || len(orphaned) == 0 && !e.Contexts.needsOwnLauncher(f) {
		return nil
	}
	return e.Transact(func(tx *Tx) error {
		tx.changes().Merge(taskfs.Changes{Contexts: orphaned})
		tx.lookForChores = true
		return tx.fireTimers()
	})
}

// workableLimits is for a task that was requeued, and so never had its limits checked.
func workableLimits(limits task.Limits) task.Limits {
	if !enoughForLauncher(limits) {
		limits.SetRlimit("nofile", minLauncherFiles, minLauncherFiles)
	}
	return limits
}
