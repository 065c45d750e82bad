package engine

import (
	"fmt"
	"math/rand/v2"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Scheduler reads what is running and the bounds on it.
func (e *Engine) Scheduler(f Finder) (*task.Scheduler, error) {
	queues, err := e.root.Settings().Queues()
	if err != nil {
		return nil, err
	}
	return newScheduler(e.root, f, queues, time.Now())
}

// Scheduler is Engine.Scheduler as the transaction has things.
func (tx *Tx) Scheduler() (*task.Scheduler, error) {
	queues, err := tx.Queues()
	if err != nil {
		return nil, err
	}
	return newScheduler(tx.engine.root, tx.Find, queues, tx.Now.Time)
}

func newScheduler(root *taskfs.Root, f Finder, queues task.Queues, now time.Time) (*task.Scheduler, error) {
	config, err := root.Settings().Config()
	if err != nil {
		return nil, err
	}
	running := f.Running()
	claims := make([]task.Claim, len(running))
	for i := range running {
		claims[i] = running[i].Claim
	}
	return &task.Scheduler{Queues: queues, OwnerLimit: config.OwnerLimit, Now: now, Claims: claims}, f.Err()
}

// Dispatch starts every queued task that the transaction's changes allow to start. Every
// transaction ends with it. Call it sooner only to see who starts.
func (tx *Tx) Dispatch() error {
	if err := tx.stopFailedRuns(); err != nil {
		return err
	}
	// A pass may settle a task that has expired, which calls for another.
	for tx.changes().Schedule && tx.Queued() > 0 {
		tx.changes().Schedule = false
		stamp := tx.engine.root.Settings().ConfigStamp()
		scheduler, err := tx.Scheduler()
		if err != nil || tx.startNothing || tx.engine.Contexts.retired() { // with unknown bounds, nothing may start
			tx.engine.Warn(err)
			tx.plan.unfinished = true
			tx.SetDispatched(false, stamp)
			return nil
		}
		d := &dispatcher{tx: tx, scheduler: scheduler, complete: true, routes: map[task.ContextID]route{}, stranded: map[task.Key]bool{}}
		tx.Runnable(d.room, d.offer)
		if d.err != nil {
			return d.err
		}
		tx.SetDispatched(d.complete, stamp)
	}
	return nil
}

// forceDispatch is Dispatch when the change is none of the transaction's: a lease has
// lapsed, config.json was edited, or an earlier pass was cut short.
func (tx *Tx) forceDispatch() error {
	tx.changes().Schedule = true
	return tx.Dispatch()
}

// dispatcher is one pass over the tasks that are runnable.
type dispatcher struct {
	tx        *Tx
	scheduler *task.Scheduler
	routes    map[task.ContextID]route
	stranded  map[task.Key]bool // the tasks of the contexts that have no route
	complete  bool              // nothing that could start was left for someone else to start
	err       error
}

// room says which tasks of a queue are worth offering. The index knows a queue by its file name.
func (d *dispatcher) room(fileName string) taskfs.Room {
	queue := d.scheduler.Queues.Named(fileName)
	switch {
	case d.err != nil || d.tx.atFileLimit:
		return taskfs.RoomForNone
	case d.scheduler.Closed(queue):
		if d.scheduler.Queues.Get(queue).Requires.Unsupported() != "" {
			d.leaveUnfinished()
		}
		return taskfs.RoomForNone
	case !d.scheduler.Full(queue):
		return taskfs.RoomForAny
	case queue == task.DefaultQueue:
		return taskfs.RoomForRiders
	}
	return taskfs.RoomForNone
}

// offer starts a task if it may start, and reports whether the rest of its lane is worth trying.
func (d *dispatcher) offer(key task.Key) (tryLane bool) {
	if d.err != nil {
		return false
	}
	if d.stranded[key] {
		return true
	}
	record, err := d.tx.Load(key)
	if err != nil {
		d.complete = d.complete && isUnreadable(err)
		d.tx.engine.WarnUnlessRemoved(err)
		return true
	}
	d.err = d.tx.settleIfUnstartable(record)
	if d.err == nil {
		d.err = d.tx.stopFailedRuns()
	}
	if d.err != nil || record.Status != task.Queued {
		return true
	}
	d.tx.atFileLimit = len(d.tx.started) > 0 && len(d.tx.started) >= maxStarts()
	if d.tx.atFileLimit {
		d.complete = false
		return false
	}
	route := d.routeTo(record.Caller)
	if route == routeNone { // it holds up nobody
		return record.Caller.Context != ""
	}
	grant, block := d.scheduler.Admit(record)
	switch {
	case block != nil && block.Kind == task.BlockTaskFeature:
		d.leaveUnfinished()
	case block != nil:
		return !block.BlocksLane()
	case route == routeHere:
		d.err = d.tx.start(record, grant)
	default:
		d.leaveToLauncher(record.Caller.Context)
	}
	return true
}

func (d *dispatcher) routeTo(caller task.Caller) route {
	e, id := d.tx.engine, caller.Context
	if id == "" { // a task of the first release has no launcher
		if e.Contexts.reaches(caller) {
			return routeHere
		}
		d.leaveUnfinished()
		return routeNone
	}
	if route, known := d.routes[id]; known {
		return route
	}
	d.routes[id] = e.Contexts.routeTo(id)
	if d.routes[id] == routeNone { // spare the reading of its other records
		for ref := range d.tx.Oldest(taskfs.WaitingIn(id)) {
			d.stranded[ref.Key] = true
		}
	}
	return d.routes[id]
}

// leaveToLauncher leaves a task queued for the launcher of its context to start. Every pass until
// then admits it in the same turn, and so keeps its slot from the tasks behind it.
func (d *dispatcher) leaveToLauncher(id task.ContextID) {
	d.complete = false
	d.tx.changes().Merge(taskfs.Changes{Contexts: []task.ContextID{id}})
	d.tx.plan.wake(id)
}

// leaveUnfinished passes over what a newer build, or a process outside this sandbox, could start.
func (d *dispatcher) leaveUnfinished() {
	d.complete = false
	d.tx.plan.unfinished = true
}

// maxStarts bounds one transaction: each start holds descriptors until its supervisor has them.
func maxStarts() int {
	const reserved, perStart = 32, 4
	return max((proc.DescriptorLimit()-reserved)/perStart, 1)
}

func (tx *Tx) start(record *task.Record, grant task.Grant) error {
	run := task.Run{Token: fmt.Sprintf("%016x", rand.Uint64()), Space: tx.engine.here, Grant: grant}
	if record.Caller.Context != "" {
		run.Token = task.ContextTokenPrefix + run.Token
	} else { // no launcher of its own would go on with its queue, should its supervisor be told to end
		tx.plan.checkWatcher = true
	}
	if err := record.Start(run, tx.Now); err != nil {
		return err
	}
	tx.started = append(tx.started, startedRun{record, tx.Runtime().AcquireRun(record)})
	return tx.saveWithEvent(record, task.EventStarted)
}

// settleIfUnstartable settles a queued task that must not start any more.
func (tx *Tx) settleIfUnstartable(record *task.Record) error {
	expiry := record.QueueExpiry()
	switch {
	case record.Status != task.Queued:
		return nil
	case record.Stop != nil:
		return tx.settle(record, task.Ending{}, tx.Now.Time)
	case bindingEnded(record.Bind):
		return tx.stop(systemStop(task.OriginSession, tx.Now.Time), record)
	case !expiry.IsZero() && tx.Now.Time.After(expiry):
		return tx.settle(record, task.Endedf(task.CodeQueueTimeout, "still queued after %s", record.QueueTimeout), tx.Now.Time)
	}
	return nil
}

// bindingEnded reports whether a bound process is known to be gone.
func bindingEnded(bind *task.Binding) bool {
	if bind == nil {
		return false
	}
	process, visible := proc.Locate(*bind)
	return visible && !proc.Alive(process)
}
