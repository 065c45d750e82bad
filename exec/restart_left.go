package exec

import (
	"slices"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// maxLeftBehind bounds the cancelled tasks that LeftBehind reads.
const maxLeftBehind = 1000

// Unrun is the tasks that a restart has left behind, and what they still need. All are ids.
type Unrun struct {
	Tasks      []string // oldest first
	ToComplete []string
	ToBeReady  []string
}

// LeftBehind finds the members of a set that never ran because a task failed which
// has now been restarted. They count as cancelled, so `restart --failed` passes over them.
func (m *Manager) LeftBehind(selector Selector, restarted *Submission) (Unrun, error) {
	if len(restarted.Admissions) == 0 {
		return Unrun{}, nil
	}
	selector.Statuses = []task.Status{task.Cancelled}
	match, err := m.prepare(selector)
	if err != nil {
		return Unrun{}, err
	}
	causes := map[string]bool{}
	oldest := restarted.Admissions[0].Restarts.record.Seq
	for _, admission := range restarted.Admissions {
		causes[admission.Restarts.ID] = true
		oldest = min(oldest, admission.Restarts.record.Seq)
	}
	f := m.engine.Finder()
	later := slices.DeleteFunc(match.candidates(f, m.ownerName()), func(ref taskfs.Ref) bool { return ref.Seq < oldest })
	var left Unrun
	for _, record := range f.Records(later[:min(len(later), maxLeftBehind)]) {
		awaitedCause := slices.ContainsFunc(record.After, func(after task.Dependency) bool { return !after.Met && causes[after.ID] })
		if awaitedCause && match.matches(record) && record.Stop == nil && record.RestartedAs == "" {
			causes[record.ID] = true
			left.add(f, record)
		}
	}
	return left, f.Err()
}

// add enters a task, and the latest run of each dependency that is not restarted along with it.
func (u *Unrun) add(f engine.Finder, record *task.Record) {
	for _, after := range record.After {
		if after.Met || after.Any || slices.Contains(u.Tasks, after.ID) {
			continue
		}
		id := after.ID
		if latest := f.LatestRun(record.Sibling(id)); latest != nil {
			id = latest.ID
		}
		needs := &u.ToComplete
		if after.Ready {
			needs = &u.ToBeReady
		}
		if !slices.Contains(*needs, id) {
			*needs = append(*needs, id)
		}
	}
	u.Tasks = append(u.Tasks, record.ID)
}
