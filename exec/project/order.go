package project

import (
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// sortByNeeds puts each name after those that it needs, and otherwise keeps the order. A cycle
// is broken where it closes, and the first is returned, with its first name again at its end.
func sortByNeeds(names []string, needs func(name string) []string) (sorted, cycle []string) {
	var path []string
	var visit func(name string)
	seen := map[string]bool{}
	visit = func(name string) {
		if seen[name] {
			if start := slices.Index(path, name); start >= 0 && cycle == nil {
				cycle = append(slices.Clone(path[start:]), name)
			}
			return
		}
		seen[name] = true
		path = append(path, name)
		for _, needed := range needs(name) {
			visit(needed)
		}
		path = path[:len(path)-1]
		sorted = append(sorted, name)
	}
	for _, name := range names {
		visit(name)
	}
	return sorted, cycle
}

func sortEntries(entries []*Entry, names []string) (sorted []*Entry, cycle []string) {
	names, cycle = sortByNeeds(names, func(name string) []string { return find(entries, name).Project.Needs })
	for _, name := range names {
		sorted = append(sorted, find(entries, name))
	}
	return sorted, cycle
}

func (r *reader) inOrder() ([]*Entry, error) {
	names := Names(r.entries)
	for _, entry := range r.entries {
		for _, needed := range entry.Project.Needs {
			if !slices.Contains(names, needed) {
				return nil, r.errorAt(entry.needsLines[needed], ErrUnknownName(needed, names))
			}
		}
	}
	sorted, cycle := sortEntries(r.entries, names)
	if cycle != nil {
		line := find(r.entries, cycle[0]).needsLines[cycle[1]]
		return nil, r.errorAt(line, fault.Invalidf("the dependencies form a cycle: %s", strings.Join(cycle, " -> ")))
	}
	for _, entry := range sorted {
		if err := r.checkAwaited(entry); err != nil {
			return nil, err
		}
		r.inheritNeeds(entry)
	}
	return sorted, nil
}

// checkAwaited refuses an entry that would wait for ever.
func (r *reader) checkAwaited(entry *Entry) error {
	for _, dependency := range entry.After {
		awaited := find(r.entries, dependency.ID)
		neverCompletes := awaited.Restart == task.RestartAlways && awaited.MaxAttempts() == 0
		if neverCompletes && !dependency.Ready && !dependency.Any {
			problem := fault.Invalidf("after waits for %s to complete, but that is always restarted", textutil.Quote(awaited.Name))
			return r.errorAt(entry.needsLines[awaited.Name], problem.Hintf("after_ready waits until it is ready"))
		}
	}
	return nil
}

// inheritNeeds adds what an entry's dependencies need, which have already had their turn. StopOrder
// sees only active tasks, so a chain through a step that has completed would otherwise break there.
func (r *reader) inheritNeeds(entry *Entry) {
	needs := map[string]bool{}
	for _, name := range entry.Project.Needs {
		needs[name] = true
	}
	for _, dependency := range entry.After {
		for _, name := range find(r.entries, dependency.ID).Project.Needs {
			if !needs[name] {
				needs[name] = true
				entry.Project.Needs = append(entry.Project.Needs, name)
			}
		}
	}
}

// Select returns the named entries and all that they need, in order. No name means all.
func Select(entries []*Entry, names []string) ([]*Entry, error) {
	if len(names) == 0 {
		return entries, nil
	}
	for _, name := range names {
		if find(entries, name) == nil {
			return nil, ErrUnknownName(name, Names(entries))
		}
	}
	selected, _ := sortEntries(entries, names) // Read has refused any cycle
	return selected, nil
}

// StopOrder takes a project's tasks, oldest first, and puts each before those that it needs. It
// goes by their records, because the file may have changed or gone. Given names, it keeps only
// those and what depends on them.
func StopOrder(records []*task.Record, names []string) (ordered []*task.Record) {
	var all []string
	named := map[string][]*task.Record{}
	needs := map[string][]string{}
	for _, record := range records {
		all = append(all, record.Name)
		named[record.Name] = append(named[record.Name], record)
		needs[record.Name] = record.Project.Needs
	}
	sorted, _ := sortByNeeds(all, func(name string) []string { return needs[name] }) // in a cycle any order will do
	stops := map[string]bool{}
	for _, name := range sorted {
		losesNeed := slices.ContainsFunc(needs[name], func(needed string) bool { return stops[needed] })
		stops[name] = len(names) == 0 || slices.Contains(names, name) || losesNeed
		if stops[name] {
			ordered = append(ordered, named[name]...)
		}
	}
	slices.Reverse(ordered)
	return ordered
}
