package exec

import (
	"tasks/exec/engine"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Edit changes a queued task's priority, if that is not nil, and its queue, if that is not empty.
func (m *Manager) Edit(ref string, priority *int, queue string) (*Task, error) {
	var key task.Key
	err := m.onTask(ref, func(tx *engine.Tx, record *task.Record) error {
		key = record.Key()
		if record.Status != task.Queued {
			return fault.Refusedf("task %s is %s, and only a queued task can be edited", record.ID, record.Status)
		}
		if priority != nil {
			record.Priority = *priority
		}
		if queue != "" {
			if err := moveToQueue(tx, record, queue); err != nil {
				return err
			}
		}
		tx.Save(record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m.status(key)
}

func moveToQueue(tx *engine.Tx, record *task.Record, name string) error {
	if err := task.CheckName("queue name", name); err != nil {
		return err
	}
	queues, err := tx.Queues()
	if err != nil {
		return err
	}
	queue := queues.Get(name)
	if err := queue.CheckWeight(name, record.Weight); err != nil {
		return err
	}
	record.Queue = name
	return tx.PutQueue(name, queue)
}
