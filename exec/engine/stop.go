package engine

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// StopOrder is a request to stop, with how long its tasks have before KILL.
type StopOrder struct {
	task.Stop
	Grace units.Duration // units.Unset leaves it to each task
}

func systemStop(origin task.Origin, now time.Time) StopOrder {
	return StopOrder{task.NewStop(origin, task.BySystem, now), units.Unset}
}

// killAt is 0 where an earlier request's grace is to stand.
func (o StopOrder) killAt(record *task.Record, now task.Moment) task.Uptime {
	switch {
	case o.Grace != units.Unset:
		return now.Uptime.Add(o.Grace)
	case record.Run == nil || record.Run.KillAt != 0:
		return 0
	case record.Run.Deadline != 0: // grace does not start afresh when a deadline is noticed late
		return min(now.Uptime, record.Run.Deadline).Add(record.Grace)
	}
	return now.Uptime.Add(record.Grace)
}

// StopTarget is a task that an order applies to.
type StopTarget struct {
	Record *task.Record
	First  bool      // no earlier request stood
	stop   task.Stop // the request that it is to carry
}

// StopTargets lists the active tasks among the named ones and their descendants.
func (f Finder) StopTargets(named []*task.Record, stop task.Stop) (targets []StopTarget) {
	seen := map[task.Key]bool{}
	if stop.Spares {
		seen = f.spared(named)
	}
	add := func(record *task.Record, stop task.Stop) {
		if !seen[record.Key()] && f.engine.Inspector.stoppable(record) {
			targets = append(targets, StopTarget{record, record.Stop == nil, stop})
		}
		seen[record.Key()] = true
	}
	for _, record := range named {
		add(record, stop)
	}
	for _, record := range named {
		for _, descendant := range f.Descendants(record.Key()) {
			add(descendant, stop.ForDescendants(record.ID))
		}
	}
	return targets
}

// spared is the tasks run with --always among the named ones and their descendants, and all below those.
func (f Finder) spared(named []*task.Record) map[task.Key]bool {
	spared := map[task.Key]bool{}
	for _, record := range named {
		spared[record.Key()] = spared[record.Key()] || record.Always
		for _, descendant := range f.Descendants(record.Key()) { // parents come first
			spared[descendant.Key()] = descendant.Always || spared[descendant.Sibling(descendant.Parent)]
		}
	}
	return spared
}

func (i *Inspector) stoppable(record *task.Record) bool {
	if record.Status == task.Running {
		return !i.Inspect(record).Condition.Decided()
	}
	return record.Status == task.Queued
}

// Stopping is what Stop did.
type Stopping struct {
	Targets  []StopTarget
	Unstored error // why the request could not be committed, if so
}

// Stop asks the tasks that choose picks, and their descendants, to end. choose may run more
// than once. The error names the tasks that go on regardless.
func (e *Engine) Stop(order StopOrder, choose func(Finder) []*task.Record) (stopping Stopping, err error) {
	stopping.Unstored = e.transactEnding(func(tx *Tx) (err error) {
		stopping.Targets, err = tx.stop(choose(tx.Find), order)
		return err
	})
	if stopping.Unstored != nil {
		if err := e.root.CheckOwn(); taskfs.AsForeign(err) != nil {
			return Stopping{}, err
		}
		f := e.Finder()
		stopping.Targets, err = e.stopUnstored(f.StopTargets(choose(f), order.Stop), order)
	}
	for _, target := range stopping.Targets {
		e.ContinueSupervisor(target.Record)
	}
	return stopping, err
}

// ContinueSupervisor lets a supervisor that was stopped by a signal act on a request.
func (e *Engine) ContinueSupervisor(record *task.Record) {
	if record.Status == task.Running && record.Run.Space.Is(e.here) {
		_ = proc.Signal(record.Run.Supervisor, unix.SIGCONT) // one that has gone is found lost
	}
}

// stop stores an order for the named tasks and their descendants, and settles the queued
// ones. The commit wakes the supervisors, whose back ends send the signals (backend.Driver.Stop).
func (tx *Tx) stop(named []*task.Record, order StopOrder) ([]StopTarget, error) {
	targets := tx.Find.StopTargets(named, order.Stop)
	// All get the request first, so that none settles as the dependent of another.
	for _, target := range targets {
		if err := tx.requestStop(target.Record, target.stop, order.killAt(target.Record, tx.Now)); err != nil {
			return nil, err
		}
	}
	for _, target := range targets {
		if err := tx.settleIfUnstartable(target.Record); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func (tx *Tx) requestStop(record *task.Record, stop task.Stop, killAt task.Uptime) error {
	stopRequest(stop, killAt)(record)
	if record.Status == task.Running {
		tx.Wake(record.Key())
	}
	tx.Save(record)
	return tx.LogStop(record, tx.Now.Time)
}

// stopRequest returns what makes a request of a record. If that is the first, LogStop writes
// its event.
func stopRequest(stop task.Stop, killAt task.Uptime) func(*task.Record) {
	stop.Unstored = true
	return func(record *task.Record) { record.RequestStop(stop, killAt) }
}

// stopUnstored carries out an order that could not be committed, through fallback markers
// and notifications. It returns the tasks that it got to, and an error for each of the others.
func (e *Engine) stopUnstored(targets []StopTarget, order StopOrder) (reached []StopTarget, missed error) {
	// Every marker comes before any notification, so that no queued task takes a freed slot.
	markErrs := make([]error, len(targets))
	for i, target := range targets {
		markErrs[i] = e.root.Dir(target.Record.Key()).Runtime().MarkStop(target.stop)
	}
	for i, target := range targets {
		record, err := target.Record, markErrs[i]
		request := ipc.Notification{Stop: &target.stop, KillAt: order.killAt(record, proc.Now())}
		heard := e.root.Dir(record.Key()).Runtime().Notify(request)
		// On a disk that is only full, a supervisor stops listening once its processes are gone.
		if err != nil && !heard && (record.Status == task.Queued || taskfs.IsReadOnly(err)) {
			missed = errors.Join(missed, fault.Errorf(fault.Storage, "task %s could not be stopped, and is still %s: %w", record.ID, record.Status, err))
			continue
		}
		reached = append(reached, target)
	}
	return reached, missed
}
