package exec

import (
	"errors"

	"tasks/taskfs/task"
)

// selectEach is Select for a verb that goes on with the other tasks when one name is unknown.
// It returns both those and the errors.
func (m *Manager) selectEach(selection Selection) (tasks []*Task, err error) {
	if selection.IsSet() {
		return m.Select(selection)
	}
	var problems []error
	seen := map[task.Key]bool{}
	for _, ref := range selection.Refs {
		t, err := m.observeNamed(ref)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if !seen[t.key] {
			seen[t.key] = true
			tasks = append(tasks, t)
		}
	}
	return tasks, errors.Join(problems...)
}

func (s *session) observeNamed(ref string) (*Task, error) {
	key, err := s.resolve(ref)
	if err != nil {
		return nil, err
	}
	return s.observe(key)
}

func (s *session) allAsRecorded(records []*task.Record) []*Task {
	tasks := make([]*Task, len(records))
	for i, record := range records {
		tasks[i] = s.asRecorded(record)
	}
	return tasks
}

// refresh brings tasks up to date. One that cannot be read stays as it was.
func (s *session) refresh(tasks []*Task) {
	for i, t := range tasks {
		if fresh, err := s.observe(t.key); err == nil {
			tasks[i] = fresh
		}
	}
	s.addDetails(tasks)
}
