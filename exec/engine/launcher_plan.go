package engine

import (
	"encoding/json"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// launcherPlan is what a transaction asks of launchers.
type launcherPlan struct {
	toWake  []task.ContextID // these have been handed something
	created []task.ContextID // these are new, and need no waking
	// unfinished means that something was left undone which another process may be able to do.
	unfinished bool
	// checkWatcher means to check that a launcher keeps watch, though no timer has changed.
	checkWatcher bool
}

func (p *launcherPlan) wake(id task.ContextID) {
	if !slices.Contains(p.toWake, id) && !slices.Contains(p.created, id) {
		p.toWake = append(p.toWake, id)
	}
}

// arrangeLaunchers is the last step of every transaction.
func (tx *Tx) arrangeLaunchers() error {
	a := launcherArranger{
		launcherPlan: &tx.plan, launchers: tx.Launchers(), find: tx.Find,
		contexts: tx.engine.Contexts, spawner: tx.engine.spawner, startNothing: tx.startNothing,
	}
	err := a.arrange(tx.changes())
	tx.afterCommit = append(tx.afterCommit, a.afterCommit...)
	return err
}

// launcherArranger carries out a launcherPlan.
type launcherArranger struct {
	*launcherPlan
	launchers    taskfs.LauncherTx
	find         Finder
	contexts     *Contexts
	spawner      spawner
	startNothing bool
	afterCommit  []func()
}

// arrange sees to it that each context with waiting tasks has a launcher, that one with none
// loses it, and that someone watches the timers.
func (a *launcherArranger) arrange(changes *taskfs.Changes) error {
	c := a.contexts
	if c.retired() {
		if a.unfinished || changes.Timers || changes.Hooks || len(changes.Contexts) > 0 {
			a.afterCommit = append(a.afterCommit, c.passToLaunchers)
		}
		return nil
	}
	for _, id := range changes.Contexts {
		if err := a.match(id); err != nil {
			return err
		}
	}
	for _, id := range a.toWake {
		a.launchers.Wake(id)
	}
	if a.unfinished && !c.isLauncher() { // launchers would wake each other for ever
		a.afterCommit = append(a.afterCommit, c.launchers.NotifyAll)
	}
	if changes.Timers || changes.Hooks {
		a.launchers.WakeAll()
	}
	if (changes.Timers || changes.Hooks || a.checkWatcher) && c.needsOwnLauncher(a.find) {
		return a.create(c.own())
	}
	return nil
}

// match gives a context a launcher if it needs one, and retires one that is idle.
func (a *launcherArranger) match(id task.ContextID) error {
	c := a.contexts
	if c.isLauncher() && id == c.own() { // it looks after itself
		return nil
	}
	alive := c.launchers.Alive(id)
	needed := a.find.Any(taskfs.WaitingIn(id))
	switch {
	case alive && !needed:
		a.wake(id)
	case !alive && !needed:
		a.launchers.Release(id)
	case !alive && c.routeTo(id) != routeNone:
		return a.create(id)
	}
	return nil
}

// create starts a launcher after the commit: for this process's own context, or as a
// stand-in with the limits that the context's tasks have recorded.
func (a *launcherArranger) create(id task.ContextID) error {
	if a.startNothing || slices.Contains(a.created, id) || !canHaveLauncher() {
		return nil
	}
	a.created = append(a.created, id)
	role, args := RoleLauncher, []string{string(id)}
	if id != a.contexts.own() {
		limits, err := json.Marshal(a.limitsOf(id))
		if err != nil {
			return err
		}
		role = RoleStandIn
		args = append(args, string(limits))
	}
	fifo, err := a.launchers.Create(id)
	if err != nil {
		return err
	}
	spawner := a.spawner
	a.afterCommit = append(a.afterCommit, func() {
		spawner.Warn(spawner.startHelper(role, fifo.Files(), args...))
		fifo.Close()
	})
	return nil
}

func (a *launcherArranger) limitsOf(id task.ContextID) task.Limits {
	for ref := range a.find.Oldest(taskfs.WaitingIn(id)) {
		if record, err := a.find.Load(ref.Key); err == nil {
			return workableLimits(record.Caller.Limits)
		}
	}
	return task.Limits{} // no task of it can be read, so none will start
}

// workableLimits is for a task that was requeued, and so never had its limits checked.
func workableLimits(limits task.Limits) task.Limits {
	if !enoughForLauncher(limits) {
		limits.SetRlimit("nofile", minLauncherFiles, minLauncherFiles)
	}
	return limits
}
