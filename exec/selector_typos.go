package exec

import (
	"maps"
	"slices"

	"tasks/exec/engine"
	"tasks/exec/request/option"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// recentTasks is how many of the newest tasks are read to find the group that a typo was meant for.
const recentTasks = 100

// Typos has a complaint for each queue or group of a selector that does not exist, and so is
// likely to be mistyped. They are only advice: an empty set is no error, and what cannot be read
// here is left for the verb to report.
func (s SelectService) Typos(selector Selector, allOwners bool) (typos []error) {
	if len(selector.Queues)+len(selector.Groups) == 0 {
		return nil
	}
	queues, err := s.root.Settings().Queues()
	if err != nil {
		return nil
	}
	known := append(slices.Sorted(maps.Keys(queues)), task.DefaultQueue)
	f := s.engine.Finder()
	owners := s.ownerNames(f, allOwners)
	for _, name := range selector.Queues {
		// A queue that has been removed still selects the tasks that ran in it.
		if !slices.Contains(known, name) && findsNone(f, taskfs.Query{Owners: owners, Queues: []string{name}}) {
			typos = append(typos, errNoSuchName("there is no queue %s", name, known))
		}
	}
	for _, name := range selector.Groups {
		if findsNone(f, taskfs.Query{Owners: owners, Groups: []string{name}}) {
			typos = append(typos, errNoSuchName("no task is in the group %s", name, recentGroups(f, owners)))
		}
	}
	return typos
}

func findsNone(f engine.Finder, query taskfs.Query) bool {
	for range f.Search(query) {
		return false
	}
	return f.Err() == nil
}

// recentGroups lists the group of each of the newest tasks, or "" if it has none or is unreadable.
func recentGroups(f engine.Finder, owners []string) (groups []string) {
	for ref := range f.Search(taskfs.Query{Owners: owners}) {
		group := ""
		if record, err := f.Load(ref.Key); err == nil {
			group = record.Group
		}
		groups = append(groups, group)
		if len(groups) == recentTasks {
			break
		}
	}
	return groups
}

// errNoSuchName suggests one of the others, if the name looks like a typo of it.
func errNoSuchName(format, name string, others []string) error {
	problem := fault.Invalidf(format, textutil.Quote(name))
	if i := slices.IndexFunc(others, func(other string) bool { return option.IsTypo(name, other) }); i >= 0 {
		return problem.Hintf("did you mean %s?", textutil.Quote(others[i]))
	}
	return problem
}
