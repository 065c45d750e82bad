package exec

import (
	"context"
	"slices"

	"tasks/exec/engine"
	"tasks/exec/proc"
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

// EventService reads and adds to the history of tasks.
type EventService struct{ *session }

// Read passes visit a task's events, oldest first, and calls flush before it waits.
func (s EventService) Read(ctx context.Context, key task.Key, query EventQuery, visit func(Event) error, flush func() error) error {
	first, err := s.observe(key)
	if err != nil {
		return err
	}
	defer s.Pin(first)()
	var offset int64
	return s.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		t, err := s.observeAgain(first.ref())
		if err != nil {
			return false, err
		}
		offset, err = s.root.Dir(key).Events().Read(offset, func(event Event) error {
			if event.Seq <= query.Since || len(query.Types) > 0 && !slices.Contains(query.Types, event.Type) {
				return nil
			}
			return visit(event)
		})
		if err != nil || !query.Follow || t.Result != nil {
			return true, err
		}
		s.warnIfStranded(t)
		w.Activity(key)
		return false, flush()
	})
}

// Emit adds an event to the history of the task that the caller is inside.
func (s EventService) Emit(eventType string, payload []byte) error {
	event, err := task.WorkerEvent(eventType, payload)
	if err != nil {
		return err
	}
	key, err := s.inside("emit")
	if err != nil {
		return err
	}
	var update task.WorkerUpdate
	update.Add(event)
	if event.Type == task.EventResult && update.Report == nil {
		s.engine.Warn(fault.Invalidf("this result will be ignored: its status must be succeeded, failed or canceled"))
	}
	store := func(tx *engine.Tx, record *task.Record) error {
		if record.Status != task.Running {
			return fault.Refusedf("task %s is %s, and takes no more events", record.ID, record.Status)
		}
		return tx.Worker().Apply(record, &update, tx.Now.Time)
	}
	return s.storeOrNote(key, store, func() error {
		return s.root.Dir(key).Outbox().Post(taskfs.Note{Type: event.Type, Payload: event.Payload, At: proc.Now().Time})
	})
}
