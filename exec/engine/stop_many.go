package engine

import (
	"errors"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// An order that reaches more tasks than fit in a slice is still one decision, in one transaction.
// That stores the request on those that are running, and only lists the others, whose stop is
// then deferred (taskfs/deferred.go): from its commit on none of them can start, or be settled as
// anything but stopped. They are settled a slice at a time, and others have the lock in between.
// If the process that does so dies, the next to reconcile takes over.

// slicesPerCheckpoint keeps the journal well below the size at which a commit has to empty it.
const slicesPerCheckpoint = 16

// mayDefer reports whether so many stops are to be deferred. A supervisor of the first release
// knows nothing of that, and would settle a stopped task as its own task's dependent.
func (tx *Tx) mayDefer(requests []taskfs.StopRequest) bool {
	return len(requests) > taskfs.SliceSize() && !tx.RunsFirstRelease()
}

// deferStops returns the requests that it has deferred, and the rest, which are for running tasks.
func (tx *Tx) deferStops(requests []taskfs.StopRequest) (deferred, rest []taskfs.StopRequest, err error) {
	running := map[task.Key]bool{}
	for _, run := range tx.Running() {
		running[run.Key] = true
	}
	for _, request := range requests {
		if running[request.Key] {
			rest = append(rest, request)
		} else {
			deferred = append(deferred, request)
		}
	}
	tx.plan.checkWatcher = true // deferring shuts out the first release, which may have watched the timers
	return deferred, rest, tx.DeferStops(deferred)
}

// stopSettler settles the tasks whose stop is deferred.
type stopSettler struct {
	*Inspector
	transactor
}

func (e *Engine) stopSettler() stopSettler { return stopSettler{e.Inspector, e} }

// settleOwn is settleDeferred for the caller who has deferred the stops. If the disk fails it,
// they stand all the same, and fallback markers show them to readers.
func (s stopSettler) settleOwn(requests []taskfs.StopRequest, order StopOrder) Stopping {
	refs := make([]taskfs.Ref, len(requests))
	for i, request := range requests {
		refs[i] = request.Ref
	}
	stopped, done, err := s.settleDeferred(refs, order.Stop)
	for target := range s.finder().targets(requests[done:]) {
		_ = s.root.Dir(target.Record.Key()).Runtime().MarkStop(target.stop) // without one it shows as queued, but never starts
		stopped = append(stopped, Stopped{Ref: taskfs.RefOf(target.Record), ID: target.Record.ID, First: target.First})
	}
	return Stopping{stopped, err}
}

// inOrderOf sorts tasks as their requests are.
func inOrderOf(requests []taskfs.StopRequest, tasks []Stopped) []Stopped {
	places := make(map[int64]int, len(requests))
	for place, request := range requests {
		places[request.Seq] = place
	}
	slices.SortFunc(tasks, func(a, b Stopped) int { return places[a.Seq] - places[b.Seq] })
	return tasks
}

// finishAbandoned settles the tasks of a caller who deferred their stop, and has gone.
func (s stopSettler) finishAbandoned() error {
	if !s.root.StopsAreAbandoned() {
		return nil
	}
	defer s.root.AttendStops()()
	var refs []taskfs.Ref
	err := s.Transact(func(tx *Tx) error {
		refs = tx.Deferred()
		return nil
	})
	if err != nil {
		return err
	}
	_, _, err = s.settleDeferred(refs, task.Stop{})
	return err
}

// settleDeferred settles tasks whose stop is deferred. It returns those that were still queued,
// or that another has settled for this stop, and how many of the refs it got through.
func (s stopSettler) settleDeferred(refs []taskfs.Ref, stop task.Stop) (stopped []Stopped, done int, err error) {
	var checkpoint, freeing parallel.Job
	defer func() { s.Warn(errors.Join(freeing.Wait(), checkpoint.Wait())) }()
	for slice := range taskfs.InSlices(s.root.ReadAhead(refs), taskfs.SliceSize()) {
		release := s.root.HoldRecords(slice)
		s.root.TxLock().GiveWay()
		settled, err := s.settleSlice(slice, stop)
		s.Warn(freeing.Wait())
		freeing.Start(release)
		if err != nil {
			return stopped, done, err
		}
		stopped = append(stopped, settled...)
		done += len(slice)
		if done%(slicesPerCheckpoint*taskfs.SliceSize()) == 0 {
			s.Warn(checkpoint.Wait())
			checkpoint.Start(s.root.Journal().Checkpoint)
		}
	}
	s.Warn(s.Transact((*Tx).forgetSettledStops)) // if it fails, the next caller does it
	return stopped, done, nil
}

func (s stopSettler) settleSlice(slice []taskfs.Reading, stop task.Stop) (stopped []Stopped, err error) {
	err = s.transactEnding(func(tx *Tx) error {
		stopped = nil // this may be a second try
		tx.LoadSlice(slice)
		for _, reading := range slice {
			record, err := tx.Load(reading.Key)
			s.WarnUnlessRemoved(err)
			if err != nil && !isUnreadable(err) {
				return err
			}
			if err != nil || record.Seq != reading.Seq || record.Stop == nil {
				continue
			}
			first := record.Stop.RequestedAt.Equal(stop.RequestedAt)
			if first || record.Status == task.Queued {
				stopped = append(stopped, Stopped{Ref: reading.Ref, ID: record.ID, First: first})
			}
			if err := tx.settleIfUnstartable(record); err != nil {
				return err
			}
		}
		return nil
	})
	return stopped, err
}

// forgetSettledStops drops the list of deferred stops, unless another caller's are left in it.
func (tx *Tx) forgetSettledStops() error {
	for _, ref := range tx.Deferred() {
		record, err := tx.Load(ref.Key)
		if err != nil && !isUnreadable(err) {
			return err
		}
		if err == nil && record.Seq == ref.Seq && record.Status == task.Queued {
			return nil
		}
	}
	tx.ForgetDeferredStops()
	return nil
}
