package engine

import (
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// WaitExplainer says why queued tasks wait, and starts none of them.
type WaitExplainer struct {
	find      Finder
	scheduler *task.Scheduler
	deferred  bool // the scheduler has been told of the other queued tasks
}

// WaitExplainer reads the root as it is now.
func (e *Engine) WaitExplainer() (x *WaitExplainer, err error) {
	e.root.Journal().ReadBetweenCommits(func() {
		x = &WaitExplainer{find: e.Finder()}
		x.scheduler, err = e.Scheduler(x.find)
	})
	return x, err
}

func (tx *Tx) explainer() (*WaitExplainer, error) {
	scheduler, err := tx.Scheduler()
	return &WaitExplainer{find: tx.Find, scheduler: scheduler}, err
}

// Explain completes "waiting for …" for a queued task.
func (x *WaitExplainer) Explain(record *task.Record) string {
	contexts, caller := x.find.inspector.contexts, record.Caller
	if contexts.stranded(caller.Context) && x.stillQueued(record) {
		return "the sandbox that it was submitted from, which has gone; tasks doctor --repair runs it here"
	}
	if block := x.Block(record); block != nil && !x.hasStarted(record.Key()) {
		return x.describe(block, record.Owner)
	}
	if !contexts.reaches(caller) && x.stillQueued(record) {
		return "a caller outside this sandbox to start it"
	}
	return "its turn in queue " + record.Queue
}

// hasStarted reports whether a task has done so since its record was read. Its own slot and
// leases would then seem to block it.
func (x *WaitExplainer) hasStarted(key task.Key) bool {
	return slices.ContainsFunc(x.scheduler.Claims, func(claim task.Claim) bool { return claim.Key == key })
}

// stillQueued is asked after a launcher was found missing: one leaves when it has started its last task.
func (x *WaitExplainer) stillQueued(record *task.Record) bool {
	now, err := x.find.Load(record.Key())
	return err == nil && now.Status == task.Queued
}

// Block is what keeps a queued task from starting. It is nil for one that only awaits its turn.
func (x *WaitExplainer) Block(record *task.Record) *task.Block {
	if block := x.scheduler.Block(record); block != nil {
		return block
	}
	return x.demandBlock(record)
}

// demandBlock looks at the other queued tasks only if the running ones are no reason to wait.
func (x *WaitExplainer) demandBlock(record *task.Record) *task.Block {
	block := x.scheduler.DemandBlock(record.Demand(), record.Rank())
	if block != nil || x.deferred {
		return block
	}
	x.deferBlocked()
	return x.scheduler.DemandBlock(record.Demand(), record.Rank())
}

// deferBlocked lets the scheduler find the tasks for which it keeps capacity free.
func (x *WaitExplainer) deferBlocked() {
	x.deferred = true
	room := func(fileName string) taskfs.Room {
		if x.scheduler.Full(x.scheduler.Queues.Named(fileName)) {
			return taskfs.RoomForNone
		}
		return taskfs.RoomForAny
	}
	x.find.Runnable(room, func(key task.Key) (tryLane bool) {
		record, err := x.find.Load(key)
		if err != nil || record.Status != task.Queued { // it keeps nothing from anyone
			return true
		}
		if block := x.scheduler.Block(record); block != nil {
			x.scheduler.Defer(record, block)
		}
		return false
	})
}

// describe words a block for an owner, and names the holder of a lease.
func (x *WaitExplainer) describe(block *task.Block, owner string) string {
	if block.Holder == nil {
		return block.Reason
	}
	_, holder := block.Holder.Key.Split()
	if other, err := x.find.Load(block.Holder.Key); err == nil {
		holder = other.KnownTo(owner)
	}
	if expiry := block.Holder.LeasesExpire; !expiry.IsZero() {
		holder += " until " + expiry.Format(time.RFC3339)
	}
	return block.Reason + ", held by " + holder
}
