package exec

import (
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// settle stores an active task's outcome, and all that follows from it.
func (c *change) settle(record *task.Record, end task.Ending, at time.Time) error {
	if err := c.logUnstoredStop(record); err != nil {
		return err
	}
	if record.Status == task.Queued {
		c.noteWatch(record)
	}
	return c.storeOutcome(record, c.m.conclude(record, end, at))
}

func (c *change) storeOutcome(record *task.Record, result *task.Result) error {
	c.loosened, c.hooksDue = true, c.hooksDue || record.OnFinishIsDue
	if err := c.Settle(record, result); err != nil {
		return err
	}
	if result.Stopped() {
		stop := task.NewStop(task.OriginTargeted, task.BySystem, c.now.Time) // of a task that was lost
		if record.Stop != nil {
			stop = *record.Stop
		}
		if _, err := c.stop([]*task.Record{record}, stopOrder{Stop: stop, grace: units.Unset}); err != nil {
			return err
		}
	}
	return c.tellDependents(record.Key(), record.ID, record.Status)
}

func (c *change) tellDependents(key task.Key, id string, status task.Status) error {
	for _, dependent := range c.m.loadAll(c.Load, slices.Collect(c.Oldest(taskfs.Needing(key)))) {
		if dependent.Status == task.Queued {
			if err := c.tell(dependent, id, status); err != nil {
				return err
			}
		}
	}
	return nil
}

// tell lets a queued task know how one of its dependencies stands.
func (c *change) tell(dependent *task.Record, id string, status task.Status) error {
	if !dependent.Learn(id, status) {
		return c.settle(dependent, task.Endedf(task.CodeDependencyFailed, "its dependency %s did not complete (%s)", id, status), c.now.Time)
	}
	c.Save(dependent)
	return nil
}

// conclude makes a record final in memory, and returns its whole result.
func (m *Manager) conclude(record *task.Record, end task.Ending, at time.Time) *task.Result {
	if record.Status == task.Queued {
		return record.Settle(end, at)
	}
	end.Report = m.root.Report(record.Key()).Under(end.Report)
	result := record.Settle(end, at)
	result.UndeliveredMessages = m.root.Unread(record)
	m.warn(m.preview(record, result))
	return result
}

// preview puts the end of a task's output in its result. Any task that gave an answer
// is previewed by that.
func (m *Manager) preview(record *task.Record, result *task.Result) error {
	log, err := m.root.Output(record.Key())
	if err != nil {
		return err
	}
	log.End = max(log.End, result.OutputBytes)
	result.OutputBytes = log.End
	if answer, err := m.root.Answer(record.Key()); err != nil {
		return err
	} else if record.Agent != nil || answer.End > 0 {
		log = answer
	}
	query := NewOutputQuery()
	query.Tail, query.MaxBytes = task.PreviewLines, task.PreviewBytes
	excerpt, err := newExcerpt(log, query, position{}, true)
	if err != nil {
		return err
	}
	text, err := excerpt.text()
	result.Output, result.OutputTruncated = textutil.Tail(text, task.PreviewBytes), excerpt.truncated()
	return err
}
