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
	queues, err := e.root.Queues()
	if err != nil {
		return nil, err
	}
	return e.newScheduler(f, queues, time.Now())
}

// Scheduler is Engine.Scheduler as the transaction has things.
func (tx *Tx) Scheduler() (*task.Scheduler, error) {
	queues, err := tx.Queues()
	if err != nil {
		return nil, err
	}
	return tx.engine.newScheduler(tx.Find, queues, tx.Now.Time)
}

func (e *Engine) newScheduler(f Finder, queues task.Queues, now time.Time) (*task.Scheduler, error) {
	config, err := e.root.Config()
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
	// A pass may settle a task that has expired, which calls for another.
	for tx.changes().Schedule && tx.Queued() > 0 {
		tx.changes().Schedule = false
		scheduler, err := tx.Scheduler()
		if err != nil || tx.noLaunches { // with unknown bounds, nothing may start
			tx.engine.Warn(err)
			tx.SetDispatched(false)
			return nil
		}
		d := &dispatcher{Tx: tx, scheduler: scheduler, complete: true}
		tx.Ready(d.room, d.offer)
		if d.err != nil {
			return d.err
		}
		tx.SetDispatched(d.complete)
	}
	return nil
}

// forceDispatch is Dispatch when the change is none of the transaction's: a lease has
// lapsed, config.json was edited, or an earlier pass was cut short.
func (tx *Tx) forceDispatch() error {
	tx.changes().Schedule = true
	return tx.Dispatch()
}

// dispatcher is one pass over the tasks that are ready.
type dispatcher struct {
	*Tx
	scheduler *task.Scheduler
	complete  bool // nothing that could start was left for someone else to start
	err       error
}

func (d *dispatcher) room(fileName string) taskfs.Room {
	queue := d.scheduler.Queues.Named(fileName)
	switch {
	case d.err != nil || d.atFileLimit || d.scheduler.Closed(queue):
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
	record, err := d.Load(key)
	if err != nil {
		d.complete = d.complete && isUnreadable(err)
		d.engine.WarnUnlessRemoved(err)
		return true
	}
	d.err = d.settleIfExpired(record)
	if d.err != nil || record.Status != task.Queued {
		return true
	}
	d.atFileLimit = len(d.launches) >= maxLaunches()
	if d.atFileLimit || !d.engine.here.CanManage(record.Caller.Space) {
		d.complete = false
		return false
	}
	grant, block := d.scheduler.Admit(record)
	if block != nil {
		d.complete = d.complete && block.Bound != task.BoundTaskFeature
		return !block.BlocksLane()
	}
	d.err = d.start(record, grant)
	return true
}

// maxLaunches bounds one transaction: each launch holds descriptors until its supervisor has them.
func maxLaunches() int {
	const reserved, perLaunch = 32, 4
	return max((proc.DescriptorLimit()-reserved)/perLaunch, 1)
}

func (tx *Tx) start(record *task.Record, grant task.Grant) error {
	run := task.Run{Token: fmt.Sprintf("%016x", rand.Uint64()), Space: tx.engine.here, Grant: grant}
	if err := record.Start(run, tx.Now); err != nil {
		return err
	}
	tx.launches = append(tx.launches, launch{record, tx.Launch(record)})
	return tx.saveWithEvent(record, task.EventStarted)
}

// settleIfExpired settles a queued task that must not start any more.
func (tx *Tx) settleIfExpired(record *task.Record) error {
	expiry := record.QueueExpiry()
	switch {
	case record.Status != task.Queued:
		return nil
	case record.Stop != nil:
		return tx.settle(record, task.Ending{}, tx.Now.Time)
	case bindingEnded(record.Bind):
		_, err := tx.stop([]*task.Record{record}, systemStop(task.OriginSession, tx.Now.Time))
		return err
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
