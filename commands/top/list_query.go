package top

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/task"
)

// mostListed bounds how far back scrolling and filtering go, besides the running tasks.
const mostListed = 500

// listQuery is what a reading of the list looks for.
type listQuery struct {
	selector exec.Selector
	filter   string
	limit    int
	selected *exec.Task
}

// listing is the result of a listQuery.
type listing struct {
	tasks  []*exec.Task
	loads  map[string]render.Load
	active int
	more   bool
	err    error
}

func (q listQuery) read(m *exec.Manager, cache *listCache, meter *loadMeter) listing {
	filter, words := q.parse()
	m.Reconcile()
	list, err := cache.read(m, filter)
	if err != nil {
		return listing{err: err}
	}
	tasks := slices.DeleteFunc(list.Tasks, func(t *exec.Task) bool { return !hasWords(t, words) })
	if list.More && filter.IsZero() {
		tasks = q.addOlder(m, tasks, words)
	}
	slices.SortStableFunc(tasks, byInterest)
	return listing{tasks: tasks, loads: meter.measure(m, tasks), active: list.Active, more: list.More}
}

// parse gives the filter's statuses to the index, which finds them however old they are.
func (q listQuery) parse() (filter exec.Filter, words []string) {
	filter = exec.Filter{Selector: q.selector, Limit: q.limit, InLine: true}
	anyStatus := len(q.selector.Statuses) == 0 && !q.selector.Active // a word must not widen what the flags select
	for word := range strings.FieldsSeq(q.filter) {
		if anyStatus && slices.Contains(task.Statuses(), task.Status(word)) {
			filter.Statuses = append(filter.Statuses, task.Status(word))
		} else {
			words = append(words, word)
			filter.Limit = mostListed
		}
	}
	return filter, words
}

// addOlder adds the tasks that are past the limit but still wanted: the one that the filter
// names, and the selected one, which may have run for long and just finished.
func (q listQuery) addOlder(m *exec.Manager, tasks []*exec.Task, words []string) []*exec.Task {
	var refs []string
	if len(words) == 1 {
		refs = append(refs, words[0])
	}
	if q.selected != nil {
		refs = append(refs, q.selected.ID)
	}
	for _, ref := range refs {
		t, err := m.Status(ref) // most words name no task
		if err == nil && hasWords(t, words) && indexOf(tasks, t.ID) < 0 {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func hasWords(t *exec.Task, words []string) bool {
	if len(words) == 0 {
		return true
	}
	fields := append(t.Labels(), t.ID, t.Name, string(t.Status), t.Queue, t.Group, t.Title())
	text := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) })
}

// byInterest puts the running tasks first, then the queued ones as they stand in line.
func byInterest(a, b *exec.Task) int {
	rank := func(t *exec.Task) int {
		switch t.Status {
		case task.Running:
			return 0
		case task.Queued:
			return cmp.Or(t.Place, math.MaxInt-1)
		}
		return math.MaxInt
	}
	return cmp.Compare(rank(a), rank(b))
}

func indexOf(tasks []*exec.Task, id string) int {
	return slices.IndexFunc(tasks, func(t *exec.Task) bool { return t.ID == id })
}
