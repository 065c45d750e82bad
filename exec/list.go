package exec

import (
	"maps"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// DefaultLimit is how many tasks a list shows besides the running ones.
const DefaultLimit = 50

// Filter chooses the tasks of a list.
type Filter struct {
	Statuses  []task.Status // none for any
	Meta      map[string]string
	AllOwners bool
	Limit     int // units.Unset for no limit
}

// List is the JSON of ls.
type List struct {
	Tasks  []*Task `json:"tasks"`
	Total  int     `json:"total"`
	Active int     `json:"active"`
	More   bool    `json:"more"`
}

func (f *Filter) accepts(t *Task) bool {
	for key, want := range f.Meta {
		if value, ok := t.Meta[key]; !ok || value != want {
			return false
		}
	}
	return len(f.Statuses) == 0 || slices.Contains(f.Statuses, t.Status)
}

// List returns every running task that passes the filter, and the newest others up to
// its limit, newest first.
func (m *Manager) List(filter Filter) (*List, error) {
	f := m.engine.Finder()
	owners := m.ownerNames(f, filter.AllOwners)
	l := &lister{session: m.session, filter: filter, list: List{Tasks: []*Task{}}, visited: map[task.Key]bool{}}
	for _, owner := range owners {
		l.list.Active += f.Active(owner)
	}
	for _, ref := range f.RunningOf(owners...) {
		l.visit(ref.Key)
	}
	for ref := range f.Newest(setsFor(filter, owners)...) {
		if l.list.More {
			break
		}
		l.visit(ref.Key)
	}
	list := &l.list
	slices.SortFunc(list.Tasks, func(a, b *Task) int { return OldestFirst(b, a) })
	m.addDetails(list.Tasks)
	// A task that had just started may have finished by now.
	list.Tasks = slices.DeleteFunc(list.Tasks, func(t *Task) bool { return !filter.accepts(t) })
	list.Total = len(list.Tasks)
	return list, f.Err()
}

// lister fills a List.
type lister struct {
	*session
	filter  Filter
	list    List
	visited map[task.Key]bool
	others  int // how many of the tasks are not running
}

func (l *lister) visit(key task.Key) {
	if l.visited[key] {
		return
	}
	l.visited[key] = true
	t, err := l.observe(key)
	if err != nil {
		l.engine.WarnUnlessRemoved(err)
		return
	}
	if t.unstored != nil { // the index still counts it
		l.list.Active--
	}
	switch {
	case !l.filter.accepts(t):
	case t.Status == task.Running:
		l.list.Tasks = append(l.list.Tasks, t)
	case l.others == l.filter.Limit:
		l.list.More = true
	default:
		l.list.Tasks = append(l.list.Tasks, t)
		l.others++
	}
}

// ListCached returns the running tasks and up to limit others, newest first, as their records
// have them. Unlike List it stores and signals nothing, so it may call a lost task running.
func (m *Manager) ListCached(statuses []task.Status, limit int) (tasks []*Task) {
	f, filter := m.engine.Finder(), Filter{Statuses: statuses}
	var others []taskfs.Ref
	for ref := range f.Newest(setsFor(filter, []string{m.ownerName()})...) {
		others = append(others, ref)
		if len(others) == limit {
			break
		}
	}
	records := f.Records(taskfs.InOrder(others, f.RunningOf(m.ownerName())))
	for _, record := range slices.Backward(records) {
		if t := m.asRecorded(record); filter.accepts(t) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// setsFor picks the smallest sets that hold all the tasks, not running, that may pass.
func setsFor(filter Filter, owners []string) (sets []taskfs.Set) {
	onlyActive := len(filter.Statuses) > 0 && !slices.ContainsFunc(filter.Statuses, func(s task.Status) bool { return !s.Active() })
	for _, owner := range owners {
		switch {
		case len(filter.Meta) > 0 && !onlyActive:
			key := slices.Min(slices.Collect(maps.Keys(filter.Meta)))
			sets = append(sets, taskfs.Labelled(owner, key, filter.Meta[key]))
		case len(filter.Statuses) == 0:
			sets = append(sets, taskfs.AllOf(owner))
		default:
			for _, status := range filter.Statuses {
				sets = append(sets, taskfs.WithStatus(owner, status))
			}
		}
	}
	return sets
}
