package exec

import (
	"errors"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Start ends the hold or the delay of queued tasks. If some are refused, the others are still
// released, and both they and the errors come back.
func (m *Manager) Start(selection Selection, dryRun bool) ([]*Task, error) {
	tasks, unknown := m.Select.eachKnown(selection)
	refusals := []error{unknown}
	applies := func(record *task.Record) bool {
		if selection.IsSet() {
			return record.Status == task.Queued && !record.NotBefore.IsZero()
		}
		if record.Status != task.Queued {
			refusals = append(refusals, errNotQueued(record))
		}
		return record.Status == task.Queued
	}
	tasks = slices.DeleteFunc(tasks, func(t *Task) bool { return !applies(t.record) })
	if dryRun || len(tasks) == 0 {
		m.addDetails(tasks)
		return tasks, errors.Join(refusals...)
	}
	refs := make([]taskfs.Ref, len(tasks))
	for i, t := range tasks {
		refs[i] = taskfs.RefOf(t.record)
	}
	released, err := m.engine.Release(refs, applies)
	if err != nil {
		return nil, err
	}
	tasks = m.allAsRecorded(released)
	m.refresh(tasks)
	return tasks, errors.Join(refusals...)
}

func errNotQueued(record *task.Record) error {
	if record.Status == task.Running {
		return fault.Refusedf("task %s is already running", record.ID)
	}
	return fault.Refusedf("task %s has already finished (%s)", record.ID, record.Status).Hintf("run it again with: tasks restart %s", record.ID)
}
