package engine

import (
	"encoding/json"
	"slices"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Any process may decide who is next, but only a process of a task's own context forks for
// it. So each context with waiting tasks keeps one launcher, and this file says who is asked
// to start what.

// context is that of this process.
func (e *Engine) context() task.ContextID {
	if e.helper != nil && e.helper.context != "" {
		return e.helper.context
	}
	id, _ := proc.Context()
	return id
}

// route is how a task's processes can be started from here.
type route int

const (
	routeHere     route = iota // by this process
	routeLauncher              // by the launcher of its context
	routeStandIn               // its context has gone, and this process may give it a new launcher
	routeNone
)

func (e *Engine) routeTo(id task.ContextID) route {
	switch {
	case id == e.context():
		return routeHere
	case e.root.Launchers().Alive(id):
		return routeLauncher
	// A helper never stands in: the task would get the surroundings of whoever ran before it.
	case e.helper == nil && e.context().ConfinedAs(id):
		return routeStandIn
	}
	return routeNone
}

// Stranded reports whether a task was submitted from a sandbox that has gone, and that this
// process is not confined as.
func (e *Engine) Stranded(id task.ContextID) bool { return id.Confined() && e.routeTo(id) == routeNone }

// contextEnded reports whether a running task's sandbox is over, so that the task must not
// go back to its queue.
func (e *Engine) contextEnded(id task.ContextID) bool {
	return id.Confined() && !e.context().SharesNamespaces(id) && !e.root.Launchers().Alive(id)
}

// retirement is the state of a process that may be told to end.
type retirement struct {
	toldToEnd func() bool
	wakeDelay time.Duration
}

// RetireWhen makes this process start nothing once toldToEnd reports true, since a logout or
// a shutdown would end that too. What it leaves undone it passes to the launchers, after
// wakeDelay: by then those that were also told to end have gone.
func (e *Engine) RetireWhen(toldToEnd func() bool, wakeDelay time.Duration) {
	e.retirement.Store(&retirement{toldToEnd, wakeDelay})
}

func (e *Engine) retired() bool {
	r := e.retirement.Load()
	return r != nil && r.toldToEnd()
}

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
	if e.retired() {
		if tx.plan.unfinished || changes.Timers || changes.Hooks || len(changes.Contexts) > 0 {
			tx.afterCommit = append(tx.afterCommit, e.passToLaunchers)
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
	if tx.plan.unfinished && !e.isLauncher() { // launchers would wake each other for ever
		tx.afterCommit = append(tx.afterCommit, e.root.Launchers().NotifyAll)
	}
	if changes.Timers || changes.Hooks {
		tx.Launchers().WakeAll()
	}
	if (changes.Timers || changes.Hooks || tx.lookForChores) && e.needsOwnLauncher(tx.Find) {
		return tx.createLauncher(e.context())
	}
	return nil
}

func (e *Engine) isLauncher() bool { return e.helper != nil && e.helper.isLauncher }

func (e *Engine) passToLaunchers() {
	if launchers := e.root.Launchers(); launchers.AnyAlive("") {
		time.Sleep(e.retirement.Load().wakeDelay)
		launchers.NotifyAll()
	}
}

// matchLauncher gives a context a launcher if it needs one, and retires one that is idle.
func (tx *Tx) matchLauncher(id task.ContextID) error {
	e := tx.engine
	if e.isLauncher() && id == e.context() { // it looks after itself
		return nil
	}
	alive := e.root.Launchers().Alive(id)
	needed := tx.Any(taskfs.WaitingIn(id))
	switch {
	case alive && !needed:
		tx.wakeLauncher(id)
	case !alive && !needed:
		tx.Launchers().Release(id)
	case !alive && e.routeTo(id) != routeNone:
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
	if tx.startNothing || slices.Contains(tx.plan.created, id) {
		return nil
	}
	tx.plan.created = append(tx.plan.created, id)
	role, args := RoleLauncher, []string{string(id)}
	if id != e.context() {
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
			return record.Caller.Limits
		}
	}
	return task.Limits{} // no task of it can be read, so none will start
}

// needsOwnLauncher reports whether there is work that belongs to no context, and nobody to do it.
func (e *Engine) needsOwnLauncher(f Finder) bool {
	if e.isLauncher() {
		return false
	}
	if e.nextHook(f, "") != nil {
		return !e.root.Launchers().Alive(e.context())
	}
	return hasChores(f) && !e.root.Launchers().AnyAlive("")
}

// hasChores reports whether some launcher, of whichever context, must keep watch: on timers,
// or on the first release's tasks, whose supervisors may end without starting the next.
func hasChores(f Finder) bool {
	return f.HasTimers() || f.Queued() > 0 && slices.ContainsFunc(f.Running(), taskfs.Running.OfFirstRelease)
}

// reviveLaunchers replaces the launchers that have gone, where this process may.
func (e *Engine) reviveLaunchers(f Finder) error {
	var orphaned []task.ContextID
	for _, id := range f.WaitingContexts() {
		if !e.root.Launchers().Alive(id) && e.routeTo(id) != routeNone {
			orphaned = append(orphaned, id)
		}
	}
	if e.retired() || len(orphaned) == 0 && !e.needsOwnLauncher(f) {
		return nil
	}
	return e.Transact(func(tx *Tx) error {
		tx.changes().Merge(taskfs.Changes{Contexts: orphaned})
		tx.lookForChores = true
		return tx.fireTimers()
	})
}
