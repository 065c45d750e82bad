package exec

import (
	"errors"

	"tasks/exec/engine"
	"tasks/exec/request"
	"tasks/taskfs/fault"
)

// EditOptions says what to change in queued tasks.
type EditOptions struct {
	request.Edit
	Files  request.Files
	DryRun bool
}

// Edit changes the named tasks, in one transaction. If some are refused, the others are still
// changed, and both they and the errors come back.
func (m *Manager) Edit(refs []string, options *EditOptions) ([]*Task, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	tasks, unknown := m.Select.eachKnown(Selection{Refs: refs})
	if len(tasks) == 0 {
		return nil, unknown
	}
	if len(tasks) > 1 && options.SetsName() {
		return nil, fault.Invalidf("--name is for one task at a time")
	}
	order := engine.EditOrder{Edit: &options.Edit, Files: options.Files, DryRun: options.DryRun}
	for _, t := range tasks {
		order.Keys = append(order.Keys, t.key)
	}
	records, err := m.engine.Edit(m.caller(), order)
	edited := m.allAsRecorded(records)
	if !options.DryRun {
		m.refresh(edited)
	}
	return edited, errors.Join(unknown, err)
}
