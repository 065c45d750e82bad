package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/backend"
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// limitedDriver is the driver of a task with --memory. Where the command can have a scope, the
// kernel holds it to the limit. Elsewhere a goroutine measures. Either way that goroutine kills
// all the task's processes once they have passed it.
type limitedDriver struct {
	backend.Driver
	supervisor backend.Supervisor

	scope        *proc.MemoryScope // nil if the supervisor measures
	scopeErr     error             // why there is none, if one was on offer
	exceeded     atomic.Bool
	watcher      sync.WaitGroup
	stopWatching context.CancelFunc
}

func (d *limitedDriver) limit() int64 { return int64(d.supervisor.Record().Memory) }

func (d *limitedDriver) Launch(c proc.Command) (int, error) {
	d.exceeded.Store(false)
	record := d.supervisor.Record()
	if !record.Caller.Sandboxed() && proc.CheckScopes() == nil {
		scope := proc.Scope{Description: "command of task " + string(record.Key()), Env: os.Environ()}
		c.BeforeExec = func(pid int) { d.scope, d.scopeErr = scope.Limit(pid, d.limit()) }
	}
	pid, err := d.Driver.Launch(c)
	if err != nil {
		d.closeScope()
	}
	return pid, err
}

func (d *limitedDriver) AwaitStart() {
	tree := d.supervisor.Tree()
	enforcer := task.EnforcedBySupervisor
	awaitExcess := meter{tree, d.limit()}.awaitExcess
	if d.scope != nil {
		enforcer = task.EnforcedByKernel
		awaitExcess = d.scope.AwaitExcess
	}
	ctx, cancel := context.WithCancel(context.Background())
	d.stopWatching = cancel
	d.watcher.Go(func() {
		if awaitExcess(ctx) {
			d.exceeded.Store(true)
			killAll(ctx, tree)
		}
	})
	d.supervisor.Update(func(record *task.Record, _ task.Moment) { record.Run.MemoryEnforcer = enforcer })
	d.Driver.AwaitStart()
}

// passedLimit does not rely on the goroutine, which may hear from the kernel after the command has ended.
func (d *limitedDriver) passedLimit() bool {
	if d.scope != nil && d.scope.Exceeded() {
		d.exceeded.Store(true)
	}
	return d.exceeded.Load()
}

// Stop keeps the limit in force through the grace.
func (d *limitedDriver) Stop() backend.Cleanup {
	if d.passedLimit() {
		ctx, cancel := context.WithTimeout(context.Background(), backend.KillTimeout)
		defer cancel()
		killAll(ctx, d.supervisor.Tree())
	}
	cleanup := d.Driver.Stop()
	d.stopWatching()
	d.watcher.Wait()
	if cleanup.Warning == "" && d.scopeErr != nil && !errors.Is(d.scopeErr, proc.ErrNoMemoryController) {
		cleanup.Warning = fmt.Sprintf("its memory was measured, because it could not have a scope: %v", d.scopeErr)
	}
	return cleanup
}

func (d *limitedDriver) Judge(end task.Ending) task.Ending {
	defer d.closeScope()
	if d.passedLimit() {
		end.Failure = d.supervisor.Record().MemoryFailure()
	}
	return d.Driver.Judge(end)
}

func (d *limitedDriver) closeScope() {
	if d.scope != nil {
		d.scope.Close()
		d.scope = nil
	}
}

// killAll looks until it has twice found nothing to kill: one look misses the children of a
// process that dies during it.
func killAll(ctx context.Context, tree *proc.Tree) {
	for emptyLooks := 0; emptyLooks < 2 && ctx.Err() == nil; {
		if proc.Broadcast(tree.Members(), unix.SIGKILL) == 0 {
			emptyLooks++
			continue
		}
		emptyLooks = 0
		sleep(ctx, 10*time.Millisecond)
	}
}

// meter measures a tree's memory against a limit.
type meter struct {
	tree  *proc.Tree
	limit int64
}

const (
	shortestPause = 100 * time.Millisecond
	longestPause  = 500 * time.Millisecond
	fastestGrowth = 4 << 30 // bytes a second
	// confirmPause separates the two looks that must agree. Processes are read one by one, so a
	// fork or an exit during one look can have a page counted twice.
	confirmPause = 20 * time.Millisecond
)

// awaitExcess reports true once the tree is over the limit, and false when ctx ends.
func (m meter) awaitExcess(ctx context.Context) bool {
	for wasOver := false; ctx.Err() == nil; {
		began := time.Now()
		used, over := proc.MemoryOver(m.tree.Members(), m.limit)
		if over && wasOver {
			return true
		}
		wasOver = over
		sleep(ctx, m.pause(used, time.Since(began)))
	}
	return false
}

// pause is as long as the tree would need to reach the limit, and ten times what a look costs.
func (m meter) pause(used int64, cost time.Duration) time.Duration {
	if used > m.limit {
		return confirmPause
	}
	seconds := min(float64(m.limit-used)/fastestGrowth, 1)
	return min(max(time.Duration(seconds*float64(time.Second)), 10*cost, shortestPause), longestPause)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
