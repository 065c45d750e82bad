package exec

import (
	"iter"
	"slices"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// lotSize is how many tasks of a Listing are read, and held, at a time.
const lotSize = 256

// Listing is a List with no limit, whose tasks are read as they are wanted.
type Listing struct {
	// Totals is whole, but for its Tasks, once all the lots have been taken.
	Totals List

	*session
	match *matcher
	refs  []taskfs.Ref // newest first
	line  waitingLine

	listedActive int
}

// Stream finds the tasks that may pass a filter, and ignores its limit.
func (s ListService) Stream(filter Filter) (*Listing, error) {
	match, err := s.prepare(filter.Selector)
	if err != nil {
		return nil, err
	}
	f := s.engine.Finder()
	owners := s.ownerNames(f, filter.AllOwners)
	l := &Listing{session: s.session, match: match, Totals: List{Tasks: []*Task{}}}
	for _, owner := range owners {
		l.Totals.Active += f.Active(owner)
	}
	candidates := match.candidates(f, owners...)
	l.refs = taskfs.InOrder(candidates, f.RunningOf(owners...))
	slices.Reverse(l.refs)
	if filter.InLine {
		l.line = newWaitingLine(f, *match, owners)
	}
	return l, f.Err()
}

// Lots yields the tasks, newest first. Each lot is read while the caller has the one before.
func (l *Listing) Lots() iter.Seq[[]*Task] {
	return func(yield func([]*Task) bool) {
		var refs []taskfs.Ref
		var seen []engine.Observation
		for next := range slices.Chunk(l.refs, lotSize) {
			var ahead []engine.Observation
			var reading parallel.Job
			reading.Start(func() error {
				ahead = l.engine.Inspector.ObserveListed(keysOf(next))
				return nil
			})
			more := yield(l.lot(refs, seen))
			_ = reading.Wait() // it returns no error
			if !more {
				return
			}
			refs = next
			seen = ahead
		}
		yield(l.lot(refs, seen))
	}
}

func keysOf(refs []taskfs.Ref) []task.Key {
	keys := make([]task.Key, len(refs))
	for i, ref := range refs {
		keys[i] = ref.Key
	}
	return keys
}

func (l *Listing) lot(refs []taskfs.Ref, seen []engine.Observation) (tasks []*Task) {
	for i, ref := range refs {
		t, err := l.complete(ref.Key, seen[i])
		l.engine.WarnUnlessRemoved(err)
		if err != nil || t.record.Seq != ref.Seq {
			continue
		}
		if t.unstored != nil { // the index still counts it
			l.Totals.Active--
		}
		if l.match.matches(t.record) {
			tasks = append(tasks, t)
		}
	}
	tasks = ListService{l.session}.detailed(tasks, l.match, l.line)
	l.Totals.Total += len(tasks)
	l.listedActive += countActive(tasks)
	l.Totals.Active = max(l.Totals.Active, l.listedActive)
	return tasks
}

// complete observes a task for which ObserveListed was not enough.
func (l *Listing) complete(key task.Key, seen engine.Observation) (*Task, error) {
	if seen.Record == nil {
		return l.observe(key)
	}
	return l.asObserved(seen), nil
}
