package engine

import (
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Any process may decide who is next, but only a process of a task's own context forks for
// it. So each context with waiting tasks keeps one launcher, and this file says who is asked
// to start what.

// Contexts knows this process's context, and how the others can be reached from it.
type Contexts struct {
	launchers  taskfs.Launchers
	here       task.Space
	helper     *helper // nil in an invocation
	retirement atomic.Pointer[retirement]
}

// own is the context of this process.
func (c *Contexts) own() task.ContextID {
	if c.helper != nil && c.helper.context != "" {
		return c.helper.context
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

func (c *Contexts) routeTo(id task.ContextID) route {
	switch {
	case id == c.own():
		return routeHere
	case c.launchers.Alive(id):
		return routeLauncher
	// A helper never stands in: the task would get the surroundings of whoever ran before it.
	case c.helper == nil && c.own().ConfinedAs(id) && canHaveLauncher():
		return routeStandIn
	}
	return routeNone
}

// reaches reports whether a task of that caller can be started from here, by any route.
func (c *Contexts) reaches(caller task.Caller) bool {
	if caller.Context == "" { // the first release's rule
		return c.here.CanManage(caller.Space)
	}
	return c.routeTo(caller.Context) != routeNone
}

// minLauncherFiles is how many open files a launcher needs to start a task or a hook.
const minLauncherFiles = 24

func enoughForLauncher(limits task.Limits) bool {
	_, hard := limits.Rlimit("nofile")
	return hard >= minLauncherFiles
}

// canHaveLauncher reports whether one that inherits this process's limits could do its work.
func canHaveLauncher() bool {
	_, limits := proc.Context()
	return enoughForLauncher(limits)
}

// IsOwnLimit reports whether an error comes of a resource limit that another process may not have.
func IsOwnLimit(err error) bool { return errors.Is(err, unix.EFBIG) || errors.Is(err, unix.EMFILE) }

// stranded reports whether a task was submitted from a sandbox that has gone, and that this
// process is not confined as.
func (c *Contexts) stranded(id task.ContextID) bool {
	return id.Confined() && !c.own().ConfinedAs(id) && !c.launchers.Alive(id)
}

// ended reports whether a running task's sandbox is over, so that the task must not
// go back to its queue.
func (c *Contexts) ended(id task.ContextID) bool {
	return id.Confined() && !c.own().SharesNamespaces(id) && !c.launchers.Alive(id)
}

// retirement is the state of a process that may be told to end.
type retirement struct {
	toldToEnd func() bool
	wakeDelay time.Duration
}

// RetireWhen makes this process start nothing once toldToEnd reports true, since a logout or
// a shutdown would end that too. What it leaves undone it passes to the launchers, after
// wakeDelay: by then those that were also told to end have gone.
func (c *Contexts) RetireWhen(toldToEnd func() bool, wakeDelay time.Duration) {
	c.retirement.Store(&retirement{toldToEnd, wakeDelay})
}

func (c *Contexts) retired() bool {
	r := c.retirement.Load()
	return r != nil && r.toldToEnd()
}

func (c *Contexts) isLauncher() bool { return c.helper != nil && c.helper.isLauncher }

func (c *Contexts) passToLaunchers() {
	if launchers := c.launchers; launchers.AnyAlive("") {
		time.Sleep(c.retirement.Load().wakeDelay)
		launchers.NotifyAll()
	}
}

// needsOwnLauncher reports whether there is work that belongs to no context, and nobody to do it.
func (c *Contexts) needsOwnLauncher(f Finder) bool {
	if c.isLauncher() {
		return false
	}
	if c.nextHook(f, "") != nil {
		return !c.launchers.Alive(c.own()) && canHaveLauncher()
	}
	return needsWatcher(f) && !c.launchers.AnyAlive("") && canHaveLauncher()
}

// needsWatcher reports whether some launcher, of whichever context, must keep watch: on timers,
// or on the first release's tasks, whose supervisors may end without starting the next.
func needsWatcher(f Finder) bool {
	return f.HasTimers() || f.Queued() > 0 && f.RunsFirstRelease()
}

// nextHook returns a task of the given context, or of none, whose --on-finish is due.
func (c *Contexts) nextHook(f Finder, id task.ContextID) *task.Record {
	for ref := range f.Oldest(taskfs.DueHooks) {
		record, err := f.Load(ref.Key)
		if err != nil || !record.OnFinishIsDue || record.Requires.Unsupported() != "" {
			continue // it waits for a repair, or for a newer build
		}
		caller := record.Caller
		if caller.Context == "" && c.here.CanManage(caller.Space) || caller.Context != "" && caller.Context == id {
			return record
		}
	}
	return nil
}
