package engine

import (
	"iter"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// stopRequests lists the named tasks and then their descendants, each once, with the request that it is
// to carry. Some may have finished. Unless the stop spares any, only the records of parents are read.
func (f Finder) stopRequests(named []taskfs.Ref, stop task.Stop) []taskfs.StopRequest {
	requests := make([]taskfs.StopRequest, 0, len(named))
	seen := make(map[int64]bool, len(named))
	spared := map[task.Key]bool{}
	if stop.Spares {
		spared = f.spared(named)
	}
	add := func(refs []taskfs.Ref, stop task.Stop) {
		for _, ref := range refs {
			if !seen[ref.Seq] && !spared[ref.Key] {
				requests = append(requests, taskfs.StopRequest{Ref: ref, Stop: &stop})
			}
			seen[ref.Seq] = true
		}
	}
	add(named, stop)
	for _, parent := range f.Parents(named) {
		if record, err := f.Load(parent.Key); err == nil { // an error is for whoever stops it to report
			add(f.below(parent), stop.ForDescendants(record.ID))
		}
	}
	return requests
}

// spared is the tasks run with --always among the named ones and their descendants, and all below those.
func (f Finder) spared(named []taskfs.Ref) map[task.Key]bool {
	spared := map[task.Key]bool{}
	for _, ref := range named {
		for record := range f.Each([]taskfs.Ref{ref}) {
			spared[ref.Key] = spared[ref.Key] || record.Always
		}
		for descendant := range f.Each(f.below(ref)) {
			spared[descendant.Key()] = descendant.Always || spared[descendant.Sibling(descendant.Parent)]
		}
	}
	return spared
}

// StopTarget is a task that an order applies to.
type StopTarget struct {
	Record *task.Record
	First  bool      // no earlier request stood
	stop   task.Stop // the request that it is to carry
}

// StopTargets yields the active tasks among the named ones and their descendants.
func (f Finder) StopTargets(named []taskfs.Ref, stop task.Stop) iter.Seq[StopTarget] {
	return f.targets(f.stopRequests(named, stop))
}

func (f Finder) targets(requests []taskfs.StopRequest) iter.Seq[StopTarget] {
	return func(yield func(StopTarget) bool) {
		for _, request := range requests {
			for record := range f.Each([]taskfs.Ref{request.Ref}) {
				if f.inspector.stoppable(record) && !yield(StopTarget{record, record.Stop == nil, *request.Stop}) {
					return
				}
			}
		}
	}
}

// CanStop reports whether a task, or any of its descendants, is still to end.
func (f Finder) CanStop(record *task.Record) bool {
	if f.inspector.stoppable(record) {
		return true
	}
	for range f.StopTargets([]taskfs.Ref{taskfs.RefOf(record)}, task.Stop{}) {
		return true
	}
	return false
}

func (i *Inspector) stoppable(record *task.Record) bool {
	if record.Status == task.Running {
		return !i.Inspect(record).Condition.Decided()
	}
	return record.Status == task.Queued
}
