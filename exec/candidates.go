package exec

import (
	"iter"
	"slices"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// candidates lists, oldest first, the tasks of the owners that may match. It reads the sets in
// the order that tasks move through them, and so misses none that moves meanwhile.
func (m *matcher) candidates(f engine.Finder, owners ...string) []taskfs.Ref {
	if m.anyStatus() {
		return taskfs.InOrder(slices.Collect(m.newest(f, owners)))
	}
	var refs []taskfs.Ref
	for _, status := range task.Statuses() {
		switch {
		case status == task.Running: // whatever is asked for: it may have ended, and not be stored as such
			refs = append(refs, f.RunningOf(owners...)...)
		case slices.Contains(m.Statuses, status):
			one := *m
			one.Statuses = []task.Status{status}
			refs = slices.AppendSeq(refs, one.newest(f, owners))
		}
	}
	return taskfs.InOrder(refs)
}

// newest yields the tasks of the owners that may match, newest first. It may leave out running ones.
func (m *matcher) newest(f engine.Finder, owners []string) iter.Seq[taskfs.Ref] {
	query := taskfs.Query{Owners: owners, Queues: m.Queues, Groups: m.Groups, Labels: m.Meta}
	if !m.anyStatus() {
		if len(m.Statuses) == 0 {
			return slices.Values([]taskfs.Ref(nil))
		}
		query.Statuses = m.Statuses
	}
	if m.since.IsZero() {
		return f.Search(query)
	}
	return m.untilTooOld(f, f.Search(query))
}

// oldInARow is how many tasks must be too old before all earlier ones are taken to be. One is
// not enough, because a clock can be wrong for a while.
const oldInARow = 128

func (m *matcher) untilTooOld(f engine.Finder, newest iter.Seq[taskfs.Ref]) iter.Seq[taskfs.Ref] {
	return func(yield func(taskfs.Ref) bool) {
		old := 0
		for ref := range newest {
			record, err := f.Load(ref.Key) // an error is for whoever reads the task to report
			if err == nil && m.tooOld(record) {
				old++
			} else {
				old = 0
			}
			if old == oldInARow || old == 0 && !yield(ref) {
				return
			}
		}
	}
}

func (m *matcher) anyStatus() bool {
	return !slices.ContainsFunc(task.Statuses(), func(status task.Status) bool { return !slices.Contains(m.Statuses, status) })
}

func (m *matcher) wantsLaterSets() bool {
	return len(m.Queues) > 0 || len(m.Groups) > 0 || !m.anyStatus() && slices.Contains(m.Statuses, task.Completed)
}
