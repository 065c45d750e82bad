// Package engine makes every change to the lifecycle of tasks. A change is a transaction
// (tx.go) that decides under the root's lock, starts whatever may then start, commits, and
// only then spawns processes.
//
// The path of a task:
//
//	submit.go      checks the request, before any lock is taken
//	admit.go       makes its record, or finds the one that answers a replay
//	dispatch.go    gives it a slot
//	spawn.go       starts its supervisor
//	standby.go     or hands it to one that is ready
//	run.go         is that supervisor's hold on it
//	stop.go        stores a request that it end (stop_many.go for a great many)
//	run_finish.go  takes its ending from the supervisor
//	settle.go      stores its outcome, and tells its children and dependents (dependencies.go)
//
// Nothing is believed to be alive because a record says so. inspect.go gathers the evidence
// on a running task, task.Record.Assess judges it, and reconcile.go acts on the verdict.
//
// Invariants:
//   - A process is given its work, or woken, only after the commit that calls for that.
//   - Whoever frees a slot decides who is next, in the same transaction, but only a process
//     of a task's own context forks for it (context.go).
//   - A lost task's processes are killed before it is settled.
//   - Nothing waits for a process while it holds the root's lock.
package engine

import (
	"errors"

	"tasks/exec/backend/registry"
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Engine acts on one root, for all its owners. It is safe for concurrent use.
type Engine struct {
	*warner
	Contexts  *Contexts
	Inspector *Inspector
	Retention *Retention

	root    *taskfs.Root
	here    task.Space
	spawner spawner
}

// Open checks the root at dir, and changes nothing. warn, which may be nil, is told of
// trouble that does not fail a request.
func Open(dir string, warn func(error)) (*Engine, error) {
	if err := registry.CheckCaller(dir); err != nil {
		return nil, err
	}
	here := proc.Here()
	root, err := taskfs.Open(dir, taskfs.Host{
		Boot: here.Boot, BootMasked: here.BootMasked, BootName: proc.BootName(),
		OpenFiles: proc.OpenFiles, Stuck: checkLockHolder,
	})
	if err != nil {
		return nil, err
	}
	w := &warner{onWarn: warn}
	e := &Engine{warner: w, root: root, here: here, spawner: spawner{w, root}}
	e.Contexts = &Contexts{launchers: root.Launchers(), here: here}
	e.Inspector = &Inspector{warner: w, root: root, here: here, contexts: e.Contexts}
	e.Retention = &Retention{warner: w, root: root, contexts: e.Contexts, spawner: e.spawner}
	return e, nil
}

var errHolderStopped = errors.New("its holder is stopped")

// checkLockHolder ends a wait for the lock that would last until someone notices.
func checkLockHolder(lock string) error {
	if pid := proc.StoppedHolder(lock); pid != 0 {
		return fault.Errorf(fault.Storage, "%w (pid %d)", errHolderStopped, pid).Hintf("let it go on with: kill -CONT %d", pid)
	}
	return nil
}

// Root is the state root. Changes to tasks must go through Transact.
func (e *Engine) Root() *taskfs.Root { return e.root }

// isUnreadable reports whether a record is missing or damaged, which trying again
// will not mend.
func isUnreadable(err error) bool {
	return errors.Is(err, taskfs.ErrNoTask) || errors.Is(err, taskfs.ErrDamaged)
}
