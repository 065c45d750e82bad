package engine

import (
	"slices"
	"time"

	"tasks/exec/output"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// settle stores an active task's outcome, and all that follows from it.
func (tx *Tx) settle(record *task.Record, end task.Ending, at time.Time) error {
	if err := tx.Events().LogStop(record, tx.Now.Time); err != nil {
		return err
	}
	if record.Status == task.Running {
		tx.Worker().DropOutbox(record)
	}
	result, err := tx.Settle(record, func(log, answer *tasklog.Log) (*task.Result, error) {
		return tx.engine.Inspector.buildResult(record, end, at, log, answer)
	})
	if err != nil {
		return err
	}
	if record.FailsItsRun() {
		tx.suspect(record.FailFast)
	}
	return tx.propagate(record, result)
}

// propagate stops the descendants of a task that was stopped or lost, and tells its dependents.
func (tx *Tx) propagate(record *task.Record, result *task.Result) error {
	if result.Stopped() {
		order := systemStop(task.OriginTargeted, tx.Now.Time) // for a task that was lost
		if record.Stop != nil {
			order.Stop = *record.Stop
		}
		if err := tx.stop(order, record); err != nil {
			return err
		}
	}
	return tx.notifyDependents(record)
}

// buildResult makes a record final in memory, and returns its whole result.
func (i *Inspector) buildResult(record *task.Record, end task.Ending, at time.Time, log, answer *tasklog.Log) (*task.Result, error) {
	dir := i.root.Dir(record.Key())
	// A stop in a fallback marker ends a queued task for all readers at once, long before it is stored.
	if record.Status == task.Queued && record.Stop != nil && dir.Runtime().MarkedStop() {
		at = record.CreatedAt // which finishTime raises to the time of the stop
	}
	at = finishTime(record, at)
	if record.Status == task.Queued {
		return record.Settle(end, at)
	}
	end.Report = dir.Report().Merge(end.Report)
	result, err := record.Settle(end, at)
	if err != nil {
		return nil, err
	}
	if record.Inbox.Sent > 0 {
		result.UndeliveredMessages = dir.Inbox().Unread()
	}
	log.End = max(log.End, result.OutputBytes) // a full disk may have taken the end
	result.OutputBytes = log.End
	if record.Agent != nil || answer.End > 0 {
		log = answer
	}
	result.Output, result.OutputTruncated, err = output.Preview(log)
	i.Warn(err) // an outcome must not wait on a log that cannot be read
	return result, nil
}

// finishTime keeps a task's end from preceding its start, or a stop that came while the
// outcome waited to be stored.
func finishTime(record *task.Record, ended time.Time) time.Time {
	times := []time.Time{ended, record.StartedAt}
	if record.Stop != nil {
		times = append(times, record.Stop.RequestedAt)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
