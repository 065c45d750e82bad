package exec

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// maxLeftBehind bounds the cancelled tasks that LeftBehind reads.
const maxLeftBehind = 1000

// LeftBehind lists, oldest first, the members of a set that never ran because a task failed which
// has now been restarted. They count as cancelled, so `restart --failed` passes over them.
func (m *Manager) LeftBehind(selector Selector, restarted *Submission) ([]*Task, error) {
	if len(restarted.Admissions) == 0 {
		return nil, nil
	}
	selector.Statuses = []task.Status{task.Cancelled}
	match, err := m.prepare(selector)
	if err != nil {
		return nil, err
	}
	causes := map[string]bool{}
	oldest := restarted.Admissions[0].Restarts.record.Seq
	for _, admission := range restarted.Admissions {
		causes[admission.Restarts.ID] = true
		oldest = min(oldest, admission.Restarts.record.Seq)
	}
	f := m.engine.Finder()
	later := slices.DeleteFunc(match.candidates(f, m.ownerName()), func(ref taskfs.Ref) bool { return ref.Seq < oldest })
	var left []*Task
	for _, record := range f.Records(later[:min(len(later), maxLeftBehind)]) {
		awaitedCause := slices.ContainsFunc(record.After, func(after task.Dependency) bool { return !after.Met && causes[after.ID] })
		if awaitedCause && match.matches(record) && record.Stop == nil && record.RestartedAs == "" {
			causes[record.ID] = true
			left = append(left, m.asRecorded(record))
		}
	}
	return left, f.Err()
}
