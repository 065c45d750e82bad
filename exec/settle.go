package exec

import (
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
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
	return c.storeOutcome(record, func(output, answer *tasklog.Log) *task.Result {
		return c.m.conclude(record, end, at, output, answer)
	})
}

func (c *change) storeOutcome(record *task.Record, complete func(output, answer *tasklog.Log) *task.Result) error {
	result, err := c.Settle(record, complete)
	if err != nil {
		return err
	}
	c.loosened, c.hooksDue = true, c.hooksDue || record.OnFinishIsDue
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
func (m *Manager) conclude(record *task.Record, end task.Ending, at time.Time, output, answer *tasklog.Log) *task.Result {
	if record.Status == task.Queued {
		return record.Settle(end, at)
	}
	end.Report = m.root.Dir(record.Key()).Report().Under(end.Report)
	result := record.Settle(end, at)
	if record.Inbox.Sent > 0 {
		result.UndeliveredMessages = m.root.Dir(record.Key()).Inbox().Unread()
	}
	m.warn(m.preview(record, result, output, answer))
	return result
}

// preview puts the end of a task's output in its result. Any task that gave an answer
// is previewed by that.
func (m *Manager) preview(record *task.Record, result *task.Result, log, answer *tasklog.Log) error {
	log.End = max(log.End, result.OutputBytes)
	result.OutputBytes = log.End
	if record.Agent != nil || answer.End > 0 {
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
