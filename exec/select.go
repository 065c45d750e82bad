package exec

import (
	"errors"
	"iter"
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

// FollowsName reports whether a task stands for its name, and so gives way to its restarts: it was
// asked for by that, or is an active member of a set.
func (s Selection) FollowsName(t *Task) bool {
	return t.Name != "" && (slices.Contains(s.Refs, t.Name) || s.IsSet() && t.Status.Active())
}

// Check refuses a selection that has both names and a set.
func (s Selection) Check() error {
	if len(s.Refs) > 0 && s.IsSet() {
		return fault.Invalidf("tasks are either named or selected, not both").
			Hintf("leave out the names, or the flags that select, such as --status and --queue")
	}
	return nil
}

// SelectService finds the tasks of a Selection.
type SelectService struct{ *session }

// ToChange returns the tasks that a verb is to change or wait for: named ones in the order given,
// and a set's oldest first. Inside a task, a set leaves out the caller and its ancestors.
// A finished task may come without its Result.
func (s SelectService) ToChange(selection Selection) (tasks []*Task, err error) {
	if err := selection.Check(); err != nil {
		return nil, err
	}
	if !selection.IsSet() {
		return s.named(selection.Refs)
	}
	lineage := s.lineage(s.engine.Finder())
	for t, err := range s.members(selection.Selector) {
		if err != nil { // passing over an unreadable task could turn its failure into success
			return nil, err
		}
		if !lineage[t.key] {
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

// latestRuns leaves out each member of a set whose restart is in the set too, and stands for it.
func latestRuns(members []*Task) []*Task {
	byID := make(map[string]*task.Record, len(members))
	for _, t := range members {
		byID[t.ID] = t.record
	}
	return slices.DeleteFunc(members, func(t *Task) bool {
		next := byID[t.RestartedAs]
		return next != nil && t.record.SucceededBy(next)
	})
}

// ToRead is ToChange for a verb that only reads. Its sets are those of List: they keep the
// caller, and leave out an unreadable task with a warning.
func (s SelectService) ToRead(selection Selection) (tasks []*Task, err error) {
	if err := selection.Check(); err != nil {
		return nil, err
	}
	if !selection.IsSet() {
		return s.named(selection.Refs)
	}
	for t, err := range s.members(selection.Selector) {
		switch {
		case errors.Is(err, taskfs.ErrDamaged):
			s.engine.Warn(err)
		case err != nil:
			return nil, err
		default:
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

// members yields the owner's tasks in a set, oldest first, reading one at a time. A finished
// task may come without its Result. One that cannot be read comes as an error.
func (s SelectService) members(selector Selector) iter.Seq2[*Task, error] {
	return func(yield func(*Task, error) bool) {
		match, err := s.prepare(selector)
		if err != nil {
			yield(nil, err)
			return
		}
		f := s.engine.Finder()
		for _, ref := range match.candidates(f, s.ownerName()) {
			t, err := s.member(ref, match)
			if t == nil && err == nil {
				continue
			}
			if !yield(t, err) {
				return
			}
		}
		if err := f.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// prepare checks a selector, and has the index made ready for it.
func (s *session) prepare(selector Selector) (*matcher, error) {
	match, err := selector.compile()
	if err != nil {
		return nil, err
	}
	if match.wantsLaterSets() { // without them it is only slower
		s.engine.WarnUnlessReadOnly(s.root.CompleteIndex())
	}
	return match, nil
}

// targets returns the records of a set as f has them, oldest first, less the caller's lineage.
// It is ToChange for a verb that decides within a transaction.
func (s *session) targets(f engine.Finder, match *matcher) []*task.Record {
	lineage := s.lineage(f)
	return slices.DeleteFunc(f.Records(match.candidates(f, s.ownerName())), func(record *task.Record) bool {
		return !match.matches(record) || lineage[record.Key()]
	})
}

// resolveEach finds the tasks that refs name, each once, and says why it could not find the others.
func (s *session) resolveEach(refs []string) (keys []task.Key, refusals []error) {
	seen := map[task.Key]bool{}
	for _, ref := range refs {
		key, err := s.resolve(ref)
		if err != nil {
			refusals = append(refusals, err)
		} else if !seen[key] {
			seen[key] = true
			keys = append(keys, key)
		}
	}
	return keys, refusals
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
	return s.asObserved(seen), nil
}
