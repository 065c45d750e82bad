package exec

import (
	"errors"
	"iter"
	"maps"
	"slices"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Selection is the tasks that a verb is given: by name, or as a set. With neither, it has none.
// A verb refuses a named task that it does not apply to, and passes over such a member of a set.
type Selection struct {
	Refs []string
	Selector
}

// IsSet reports whether the tasks are given as a set.
func (s Selection) IsSet() bool { return !s.IsZero() }

// IsBlank reports whether neither a task nor a set was given.
func (s Selection) IsBlank() bool { return len(s.Refs) == 0 && !s.IsSet() }

// IsSingle reports whether exactly one task was named.
func (s Selection) IsSingle() bool { return len(s.Refs) == 1 && !s.IsSet() }

// Check refuses a selection that has both names and a set.
func (s Selection) Check() error {
	if len(s.Refs) > 0 && s.IsSet() {
		return fault.Invalidf("tasks are either named or selected, not both").
			Hintf("leave out the names, or the flags that select, such as --status and --queue")
	}
	return nil
}

// Select returns the tasks that a verb is to change or wait for: named ones in the order given,
// and a set's oldest first. Inside a task, a set leaves out the caller and its ancestors.
// A finished task may come without its Result.
func (m *Manager) Select(selection Selection) ([]*Task, error) {
	tasks, err := m.SelectToRead(selection)
	if err != nil || !selection.IsSet() {
		return tasks, err
	}
	lineage := m.lineage(m.engine.Finder())
	return slices.DeleteFunc(tasks, func(t *Task) bool { return lineage[t.key] }), nil
}

// SelectToRead is Select for a verb that only reads, from whose sets nothing is left out.
func (m *Manager) SelectToRead(selection Selection) (tasks []*Task, err error) {
	if err := selection.Check(); err != nil {
		return nil, err
	}
	if !selection.IsSet() {
		return m.Named(selection.Refs)
	}
	for t, err := range m.Members(selection.Selector) {
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// Members yields the owner's tasks in a set, oldest first, reading one at a time. A finished
// task may come without its Result. An error, such as an unreadable record, comes last.
func (m *Manager) Members(selector Selector) iter.Seq2[*Task, error] {
	return func(yield func(*Task, error) bool) {
		match, err := selector.compile()
		if err != nil {
			yield(nil, err)
			return
		}
		f := m.engine.Finder()
		for _, ref := range match.candidates(f, m.ownerName()) {
			t, err := m.member(ref, match)
			if err != nil {
				yield(nil, err)
				return
			}
			if t != nil && !yield(t, nil) {
				return
			}
		}
		if err := f.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// member returns the task that the index named if it matches, and otherwise nil.
func (s *session) member(ref taskfs.Ref, match *matcher) (*Task, error) {
	record, err := s.root.Load(ref.Key)
	seen := engine.Observation{Record: record}
	if err == nil && record.Status == task.Running { // it may have ended, and not be stored as such
		seen, err = s.engine.Observe(ref.Key)
	}
	switch {
	case errors.Is(err, taskfs.ErrNoTask):
		return nil, nil
	case err != nil:
		return nil, err
	case seen.Record.Seq != ref.Seq || !match.matches(seen.Record):
		return nil, nil
	}
	return NewTask(s.root, seen), nil
}

// lineage is the task that the caller is inside, and that task's ancestors.
func (s *session) lineage(f engine.Finder) map[task.Key]bool {
	lineage := map[task.Key]bool{}
	var child *task.Record
	for id := s.enclosing(); id != ""; id = child.Parent {
		record, err := f.Load(s.key(id))
		if err != nil || child != nil && record.Seq >= child.Seq { // it was removed, and its id may be another's now
			break
		}
		lineage[record.Key()] = true
		child = record
	}
	return lineage
}

// candidates lists, oldest first, the tasks of the owners that may match.
func (m *matcher) candidates(f engine.Finder, owners ...string) []taskfs.Ref {
	others := slices.Collect(f.Oldest(m.sets(owners)...))
	return taskfs.InOrder(others, f.RunningOf(owners...))
}

// sets picks small sets that hold all the tasks, not running, that may match.
func (m *matcher) sets(owners []string) (sets []taskfs.Set) {
	onlyActive := len(m.Statuses) > 0 && !slices.ContainsFunc(m.Statuses, func(s task.Status) bool { return !s.Active() })
	for _, owner := range owners {
		switch {
		case len(m.Groups) > 0:
			for _, group := range m.Groups {
				sets = append(sets, taskfs.InGroup(owner, group))
			}
		case len(m.Meta) > 0 && !onlyActive:
			key := slices.Min(slices.Collect(maps.Keys(m.Meta)))
			sets = append(sets, taskfs.Labelled(owner, key, m.Meta[key]))
		case len(m.Statuses) == 0:
			sets = append(sets, taskfs.AllOf(owner))
		default:
			for _, status := range m.Statuses {
				sets = append(sets, taskfs.WithStatus(owner, status))
			}
		}
	}
	return sets
}
