package engine

import (
	"errors"
	"slices"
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

// killAt is when the task gets KILL, or 0 if an earlier request's grace is to stand.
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

// Choice picks the tasks that an order names. It may be asked more than once.
type Choice func(Finder) []taskfs.Ref

// Stopping is what Stop did.
type Stopping struct {
	Tasks    []Stopped // the named ones, and then their descendants
	Unstored error     // why the request could not be committed, if so
}

// Stopped is a task that an order found active.
type Stopped struct {
	taskfs.Ref
	ID     string
	First  bool // no earlier request stood
	Active bool // it has yet to end
}

// Stop asks the tasks that choose picks, and their descendants, to end. The error names the
// tasks that go on regardless.
func (e *Engine) Stop(order StopOrder, choose Choice) (Stopping, error) {
	defer e.root.AttendStops()() // in case the order is large enough to defer
	var requests, deferred []taskfs.StopRequest
	var targets []StopTarget
	unstored := e.transactEnding(func(tx *Tx) (err error) {
		f := e.Finder() // the transaction's own would keep every record that it read
		requests = f.stopRequests(choose(f), order.Stop)
		if err := f.Err(); err != nil {
			return err
		}
		immediate := requests
		deferred = nil // this may be a second try
		if tx.mayDefer(requests) {
			deferred, immediate, err = tx.deferStops(requests)
			if err != nil {
				return err
			}
		}
		targets, err = tx.applyStops(immediate, order)
		return err
	})
	if unstored != nil {
		if err := e.root.Ownership().Check(); taskfs.AsForeign(err) != nil {
			return Stopping{}, err
		}
		f := e.Finder()
		targets, err := stopUnstored(e.root, slices.Collect(f.StopTargets(choose(f), order.Stop)), order)
		return Stopping{e.continueSupervisors(targets), unstored}, err
	}
	stopping := Stopping{Tasks: e.continueSupervisors(targets)}
	if len(deferred) > 0 {
		settled := e.stopSettler().settleOwn(deferred, order)
		stopping = Stopping{inOrderOf(requests, append(settled.Tasks, stopping.Tasks...)), settled.Unstored}
	}
	return stopping, nil
}

// continueSupervisors lets the supervisors of the targets act, and returns what a caller is told of them.
func (e *Engine) continueSupervisors(targets []StopTarget) (stopped []Stopped) {
	for _, target := range targets {
		record := target.Record
		e.ContinueSupervisor(record)
		stopped = append(stopped, Stopped{taskfs.RefOf(record), record.ID, target.First, record.Status.Active()})
	}
	return stopped
}

// ContinueSupervisor lets a supervisor that was stopped by a signal act on a request.
func (e *Engine) ContinueSupervisor(record *task.Record) {
	if record.Status == task.Running && e.Inspector.Sees(record) {
		_ = proc.Signal(record.Run.Supervisor, unix.SIGCONT) // one that has gone is found lost
	}
}

// stop is applyStops for some tasks and their descendants, less those that someone is to settle anyway.
func (tx *Tx) stop(order StopOrder, named ...*task.Record) error {
	refs := make([]taskfs.Ref, len(named))
	for i, record := range named {
		refs[i] = taskfs.RefOf(record)
	}
	requests := tx.Find.stopRequests(refs, order.Stop)
	_, err := tx.applyStops(slices.DeleteFunc(requests, func(r taskfs.StopRequest) bool { return tx.StopIsDeferred(r.Ref) }), order)
	return err
}

// applyStops stores the requests of an order, and settles the queued tasks. The commit wakes the
// supervisors, whose back ends send the signals (backend.Driver.Stop).
func (tx *Tx) applyStops(requests []taskfs.StopRequest, order StopOrder) ([]StopTarget, error) {
	targets := slices.Collect(tx.Find.targets(requests))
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
	withStop(stop, killAt)(record)
	if record.Status == task.Running {
		tx.Runtime().Wake(record.Key())
	}
	tx.Save(record)
	return tx.Events().LogStop(record, tx.Now.Time)
}

// withStop returns the change that puts a stop in a record. The stop is marked Unstored so
// that, if it is the record's first, LogStop writes its event.
func withStop(stop task.Stop, killAt task.Uptime) func(*task.Record) {
	stop.Unstored = true
	return func(record *task.Record) { record.RequestStop(stop, killAt) }
}

// stopUnstored carries out an order that could not be committed, through fallback markers
// and notifications. It returns the tasks that it got to, and an error for each of the others.
func stopUnstored(root *taskfs.Root, targets []StopTarget, order StopOrder) (reached []StopTarget, missed error) {
	// Every marker comes before any notification, so that no queued task takes a freed slot.
	markErrs := make([]error, len(targets))
	for i, target := range targets {
		markErrs[i] = root.Dir(target.Record.Key()).Runtime().MarkStop(target.stop)
	}
	for i, target := range targets {
		record, err := target.Record, markErrs[i]
		request := ipc.Notification{Stop: &target.stop, KillAt: order.killAt(record, proc.Now())}
		heard := root.Dir(record.Key()).Runtime().Notify(request)
		// On a disk that is only full, a supervisor stops listening once its processes are gone.
		if err != nil && !heard && (record.Status == task.Queued || taskfs.IsReadOnly(err)) {
			missed = errors.Join(missed, fault.Errorf(fault.Storage, "task %s could not be stopped, and is still %s: %w", record.ID, record.Status, err))
			continue
		}
		reached = append(reached, target)
	}
	return reached, missed
}
