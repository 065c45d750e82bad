package exec

import (
	"slices"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// stillActive chooses those of the tasks that are active when the choice is made.
func stillActive(tasks []*Task) engine.Choice {
	var refs []taskfs.Ref
	for _, t := range tasks {
		if t.Status.Active() {
			refs = append(refs, t.ref())
		}
	}
	return activeAmong(refs)
}

func activeAmong(refs []taskfs.Ref) engine.Choice {
	return func(f engine.Finder) (active []taskfs.Ref) {
		for record := range f.Each(refs) {
			if record.Status.Active() {
				active = append(active, taskfs.RefOf(record))
			}
		}
		return active
	}
}

// activeIn chooses the active tasks of a set, less the caller's lineage. A choice is made under
// the lock, which is no place to read very many records. So where that many are queued, they are
// read now, unless the index alone can tell which of them belong.
func (s *session) activeIn(match *matcher) engine.Choice {
	match.narrow(task.Status.Active)
	onlyStatus := match.onlyStatus()
	wide := *match
	wide.since = time.Time{} // or listing the candidates would read them
	verdicts := map[int64]bool{}
	if f := s.engine.Finder(); f.Queued() <= taskfs.SliceSize() {
		wide = *match
	} else if !onlyStatus {
		for reading := range s.root.ReadAhead(wide.candidates(f, s.ownerName())) {
			if reading.Err == nil && reading.Record.Status == task.Queued {
				verdicts[reading.Seq] = match.matches(reading.Record)
			}
		}
	}
	return func(f engine.Finder) []taskfs.Ref {
		lineage := s.lineage(f)
		running := map[task.Key]bool{}
		for _, ref := range f.RunningOf(s.ownerName()) {
			running[ref.Key] = true
		}
		refs := wide.candidates(f, s.ownerName())
		trustIndex := onlyStatus && len(refs) > taskfs.SliceSize()
		belongs := func(ref taskfs.Ref) bool {
			if verdict, known := verdicts[ref.Seq]; !running[ref.Key] && (known || trustIndex) {
				return verdict || trustIndex
			}
			return slices.ContainsFunc(f.Records([]taskfs.Ref{ref}), match.matches)
		}
		return slices.DeleteFunc(refs, func(ref taskfs.Ref) bool { return lineage[ref.Key] || !belongs(ref) })
	}
}

// onlyStatus reports whether a task's status is all that decides.
func (m *matcher) onlyStatus() bool {
	rest := m.Selector
	rest.Statuses = nil
	rest.Active = false
	return rest.IsZero()
}

// below narrows a choice to the descendants of a task.
func below(top task.Key, choose engine.Choice) engine.Choice {
	return func(f engine.Finder) []taskfs.Ref {
		descendants := f.DescendantRefs(top)
		if len(descendants) == 0 {
			return nil
		}
		chosen := map[taskfs.Ref]bool{}
		for _, ref := range choose(f) {
			chosen[ref] = true
		}
		return slices.DeleteFunc(descendants, func(ref taskfs.Ref) bool { return !chosen[ref] })
	}
}
