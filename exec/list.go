package exec

import (
	"cmp"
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
	view := m.root.View()
	owners := []string{m.ownerName()}
	if filter.AllOwners {
		owners = view.Owners()
	}
	list := &List{Tasks: []*Task{}}
	for _, owner := range owners {
		list.Active += view.Active(owner)
	}
	looked, others := map[task.Key]bool{}, 0
	consider := func(key task.Key) {
		looked[key] = true
		t, err := m.observe(key)
		if err != nil {
			m.warnOfUnreadable(err)
			return
		}
		if t.unstored != nil {
			list.Active--
		}
		switch {
		case !filter.accepts(t):
		case t.Status == task.Running:
			list.Tasks = append(list.Tasks, t)
		case others == filter.Limit:
			list.More = true
		default:
			list.Tasks, others = append(list.Tasks, t), others+1
		}
	}
	for _, ref := range runningOf(view, owners...) {
		consider(ref.Key)
	}
	for ref := range view.Newest(setsFor(filter, owners)...) {
		if list.More {
			break
		} else if !looked[ref.Key] {
			consider(ref.Key)
		}
	}
	slices.SortFunc(list.Tasks, func(a, b *Task) int { return cmp.Compare(b.record.Seq, a.record.Seq) })
	m.Detail(list.Tasks)
	list.Tasks = slices.DeleteFunc(list.Tasks, func(t *Task) bool { return !filter.accepts(t) })
	list.Total = len(list.Tasks)
	return list, view.Err()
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
