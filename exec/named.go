package exec

import (
	"errors"

	"tasks/taskfs/task"
)

// eachKnown is ToChange for a verb that goes on with the other tasks when one name is unknown.
// It returns both those and the errors.
func (s SelectService) eachKnown(selection Selection) (tasks []*Task, err error) {
	if selection.IsSet() {
		return s.ToChange(selection)
	}
	keys, problems := s.resolveEach(selection.Refs)
	for _, key := range keys {
		t, err := s.observe(key)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		tasks = append(tasks, t)
	}
	return tasks, errors.Join(problems...)
}

func (s *session) allAsRecorded(records []*task.Record) []*Task {
	tasks := make([]*Task, len(records))
	for i, record := range records {
		tasks[i] = s.asRecorded(record)
	}
	return tasks
}

// refresh brings tasks up to date.
func (s *session) refresh(tasks []*Task) {
	for i, t := range tasks {
		tasks[i] = s.latest(t)
	}
	s.addDetails(tasks)
}
