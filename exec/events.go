package exec

import (
	"context"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Event is a line of a task's history.
type Event = taskfs.StoredEvent

// EventQuery chooses events.
type EventQuery struct {
	Since  int64 // only those with a greater seq
	Types  []string
	Follow bool // until the task has settled
}

// Events passes visit a task's events, oldest first, and calls flush before it waits.
func (m *Manager) Events(ctx context.Context, key task.Key, query EventQuery, visit func(Event) error, flush func() error) error {
	var offset int64
	return m.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		t, err := m.observe(key)
		if err != nil {
			return false, err
		}
		offset, err = m.root.Dir(key).Events(offset, func(event Event) error {
			if event.Seq <= query.Since || len(query.Types) > 0 && !slices.Contains(query.Types, event.Type) {
				return nil
			}
			return visit(event)
		})
		if err != nil || !query.Follow || t.Result != nil {
			return true, err
		}
		w.Activity(key)
		return false, flush()
	})
}

// Emit adds an event to the history of the task that the caller is inside.
func (m *Manager) Emit(eventType string, payload []byte) error {
	event, err := task.WorkerEvent(eventType, payload)
	if err != nil {
		return err
	}
	key, err := m.inside("emit")
	if err != nil {
		return err
	}
	var news task.News
	if news.Add(event); event.Type == task.EventResult && news.Report == nil {
		m.warn(fault.Invalidf("this result will be ignored: its status must be succeeded, failed or canceled"))
	}
	return m.onKey(key, func(c *change, record *task.Record) error {
		if record.Status != task.Running {
			return fault.Refusedf("task %s is %s, and takes no more events", record.ID, record.Status)
		}
		return c.Apply(record, &news, c.now.Time)
	})
}
