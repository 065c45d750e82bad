package exec

import (
	"fmt"
	"math/rand/v2"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// board reads what is running and the bounds on it.
func (m *Manager) board(view *taskfs.View, queues task.Queues, now time.Time) (board *task.Board, err error) {
	config, err := m.root.Config()
	if err == nil && queues == nil {
		queues, err = m.root.Queues()
	}
	if err != nil {
		return nil, err
	}
	running := view.Running()
	board = &task.Board{Queues: queues, OwnerLimit: config.OwnerLimit, Now: now, Claims: make([]task.Claim, len(running))}
	for i := range running {
		board.Claims[i] = running[i].Claim
	}
	return board, view.Err()
}

func (c *change) board() (*task.Board, error) { return c.m.board(&c.View, c.queues, c.now.Time) }

// dispatcher is one pass over the tasks that are ready.
type dispatcher struct {
	*change
	board    *task.Board
	complete bool // nothing that could start was left for someone else to start
	err      error
}

// dispatch starts every queued task that may start.
func (c *change) dispatch() error {
	for c.loosened && c.Queued() > 0 {
		c.loosened = false
		board, err := c.board()
		if err != nil || c.holdBack { // with unknown bounds, nothing may start
			c.m.warn(err)
			c.SetDispatched(false)
			return nil
		}
		d := &dispatcher{change: c, board: board, complete: true}
		c.Ready(d.room, d.try)
		if d.err != nil {
			return d.err
		}
		c.SetDispatched(d.complete)
	}
	return nil
}

func (d *dispatcher) room(fileName string) taskfs.Room {
	queue := d.board.Queues.Named(fileName)
	switch {
	case d.err != nil || d.moreToLaunch || d.board.Queues.Get(queue).Paused:
		return taskfs.RoomForNone
	case !d.board.Full(queue):
		return taskfs.RoomForAny
	case queue == task.DefaultQueue:
		return taskfs.RoomForRiders
	}
	return taskfs.RoomForNone
}

// try reports false if the task is blocked, and so are those like it.
func (d *dispatcher) try(key task.Key) bool {
	record, err := d.Load(key)
	if err != nil {
		d.complete = d.complete && isUnreadable(err)
		d.m.warnOfUnreadable(err)
		return true
	}
	if record.Status != task.Queued {
		return true
	}
	if dropped, err := d.dropIfMoot(record); dropped || err != nil {
		d.err = err
		return true
	}
	// Each launch holds descriptors until its supervisor has them.
	d.moreToLaunch = len(d.launches) > 0 && len(d.launches) >= (proc.DescriptorLimit()-32)/4
	if d.moreToLaunch || !d.m.here.Covers(record.Caller.Space) {
		d.complete = false
		return false
	}
	grant, block := d.board.Admit(record)
	if block != nil {
		return block.Bound == task.BoundHeld
	}
	d.noteWatch(record)
	record.Start(task.Run{Token: fmt.Sprintf("%016x", rand.Uint64()), Space: d.m.here, Grant: grant}, d.now)
	d.launches = append(d.launches, launch{record.Key(), d.Launch(record)})
	d.err = d.announce(record, task.EventStarted)
	return true
}

// dropIfMoot settles a queued task that must not start any more.
func (c *change) dropIfMoot(record *task.Record) (dropped bool, err error) {
	expiry := record.QueueExpiry()
	switch {
	case record.Stop != nil:
		return true, c.settle(record, task.Ending{}, c.now.Time)
	case c.m.bindingEnded(record.Bind):
		_, err := c.stop([]*task.Record{record}, stopOrder{Stop: task.NewStop(task.OriginSession, task.BySystem, c.now.Time), grace: units.Unset})
		return true, err
	case !expiry.IsZero() && c.now.Time.After(expiry):
		return true, c.settle(record, task.Endedf(task.CodeQueueTimeout, "still queued after %s", record.QueueTimeout), c.now.Time)
	}
	return false, nil
}

// bindingEnded reports whether a bound process is known to be gone.
func (m *Manager) bindingEnded(bind *task.Binding) bool {
	if bind == nil {
		return false
	}
	process, visible := proc.Locate(*bind)
	return visible && !proc.Alive(process)
}
