package exec

import (
	"cmp"
	"iter"
	"slices"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// waitingLine is the tasks of a list that wait for their turn. The zero value has none.
type waitingLine struct {
	refs   []taskfs.Ref // by place
	places map[task.Key]int
}

func newWaitingLine(f engine.Finder, match matcher, owners []string) waitingLine {
	match.narrow(func(status task.Status) bool { return status == task.Queued })
	if len(match.Statuses) == 0 {
		return waitingLine{}
	}
	refs := slices.Collect(match.newest(f, owners))
	if len(refs) == 0 {
		return waitingLine{}
	}
	places := f.Places()
	refs = slices.DeleteFunc(refs, func(ref taskfs.Ref) bool { return places[ref.Key] == 0 })
	slices.SortFunc(refs, func(a, b taskfs.Ref) int { return cmp.Compare(places[a.Key], places[b.Key]) })
	return waitingLine{refs, places}
}

// frontFirst reorders the candidates for a list that has a limit. Most of its room goes to the
// front of the line, and the rest to the newest tasks that are not in it.
func (w waitingLine) frontFirst(newest iter.Seq[taskfs.Ref], limit int) iter.Seq[taskfs.Ref] {
	front := min(len(w.refs), max(limit-limit/5, 0))
	return func(yield func(taskfs.Ref) bool) {
		for _, ref := range w.refs[:front] {
			if !yield(ref) {
				return
			}
		}
		for ref := range newest {
			if w.places[ref.Key] == 0 && !yield(ref) {
				return
			}
		}
		for _, ref := range w.refs[front:] {
			if !yield(ref) {
				return
			}
		}
	}
}

// number gives the queued tasks their places.
func (w waitingLine) number(tasks []*Task) {
	for _, t := range tasks {
		if t.Status == task.Queued {
			t.Place = w.places[t.key]
		}
	}
}
