package taskfs

import (
	"iter"
	"maps"
	"slices"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Query is what the index can narrow a search by. A task must meet every field that is not
// empty: all the labels, and any one value of a list.
type Query struct {
	Owners   []string // as file names; with none, nothing is found
	Statuses []task.Status
	Queues   []string
	Groups   []string
	Labels   map[string]string
}

// Search yields, newest first, at least the tasks that meet a query, apart from running ones
// if it has Statuses. It reads only the pages that every condition has.
func (v *View) Search(q Query) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		var unions []union
		for _, sets := range v.conditions(q) {
			unions = append(unions, v.union(sets))
		}
		for _, page := range slices.Backward(commonPages(unions)) {
			for _, ref := range slices.Backward(v.commonRefs(unions, page)) {
				if !yield(ref) {
					return
				}
			}
		}
	}
}

// conditions turns a query into lists of sets, never none. A task must be in a set of each list.
func (v *View) conditions(q Query) (conditions [][]Set) {
	complete := v.hasLaterSets()
	require := func(values []string, setOf func(owner, value string) Set) {
		var sets []Set
		for _, owner := range q.Owners {
			for _, value := range values {
				sets = append(sets, setOf(owner, value))
			}
		}
		if len(values) > 0 {
			conditions = append(conditions, sets)
		}
	}
	for key, value := range q.Labels {
		require([]string{value}, func(owner, value string) Set { return Labelled(owner, key, value) })
	}
	if complete {
		require(q.Groups, inGroup)
		require(q.Queues, inQueue)
	}
	if complete || !slices.Contains(q.Statuses, task.Completed) {
		require(textutil.Strings[string](q.Statuses), func(owner, status string) Set { return WithStatus(owner, task.Status(status)) })
	}
	if len(conditions) == 0 {
		conditions = append(conditions, allOfEach(q.Owners))
	}
	return conditions
}

func allOfEach(owners []string) (sets []Set) {
	for _, owner := range owners {
		sets = append(sets, AllOf(owner))
	}
	return sets
}

// union is several sets as one: for each page, those of them that have it.
type union map[string][]Set

func (v *View) union(sets []Set) union {
	u := union{}
	for _, set := range sets {
		for _, page := range v.index.Pages(string(set)) {
			u[page] = append(u[page], set)
		}
	}
	return u
}

func (u union) pages() []string { return slices.Sorted(maps.Keys(u)) }

// unionRefs returns the members of one page, oldest first.
func (v *View) unionRefs(u union, page string) []Ref {
	var refs []Ref
	for _, set := range u[page] {
		refs = append(refs, v.refs(string(set), page)...)
	}
	return InOrder(refs)
}

func commonPages(unions []union) []string {
	smallest := slices.MinFunc(unions, func(a, b union) int { return len(a) - len(b) })
	return slices.DeleteFunc(smallest.pages(), func(page string) bool {
		return slices.ContainsFunc(unions, func(u union) bool { return u[page] == nil })
	})
}

func (v *View) commonRefs(unions []union, page string) []Ref {
	refs := v.unionRefs(unions[0], page)
	for _, u := range unions[1:] {
		others := v.unionRefs(u, page)
		refs = slices.DeleteFunc(refs, func(ref Ref) bool { return !slices.Contains(others, ref) })
	}
	return refs
}
