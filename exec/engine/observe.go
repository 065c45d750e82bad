package engine

import (
	"errors"
	"fmt"

	"tasks/exec/backend"
	"tasks/exec/proc"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Observation is a task as it is, which may be ahead of what is stored.
type Observation struct {
	Record *task.Record
	Result *task.Result // nil while it is active
	// Unstored says why the outcome is not on the disk yet, if so.
	Unstored error
	// OutOfReach means that it has lost its supervisor, and only a caller outside this sandbox can end it.
	OutOfReach bool
}

// Observe reads a task. If its record is stale, that is put right on the way; and if it
// cannot be, the task is shown as it will be stored.
func (e *Engine) Observe(key task.Key) (Observation, error) {
	var updateErr error
	for tried := false; ; {
		record, err := e.root.Load(key)
		if err != nil {
			return Observation{}, err
		}
		if !record.Status.Active() {
			return e.Inspector.withResult(record)
		}
		verdict := e.Inspector.inspectActive(record)
		switch {
		case verdict.Condition == task.Outdated:
		case !verdict.Condition.Stale(), errors.Is(updateErr, backend.ErrStillAlive):
			return Observation{Record: record}, nil
		case errors.Is(updateErr, errMayBeAlive):
			return Observation{Record: record, OutOfReach: true}, nil
		// The outcome will be stored, and dated, when the holder goes on. A cancel need not wait
		// for that, and an outcome that others may have been told must not be taken back.
		case errors.Is(updateErr, errHolderStopped) && record.Stop == nil && !verdict.Condition.Decided():
			return Observation{Record: record}, nil
		case tried:
			return e.Inspector.projectOutcome(record, verdict, updateErr)
		default:
			tried = true
			updateErr = e.reconciler().updateStale(record, verdict)
		}
	}
}

// inspectActive extends Inspect to a queued task, which has ended once it has a stop.
func (i *Inspector) inspectActive(record *task.Record) task.Verdict {
	switch {
	case record.Status == task.Running:
		return i.Inspect(record)
	case record.Stop != nil:
		return task.Verdict{Condition: task.Ended, At: proc.Now().Time}
	}
	return task.Verdict{Condition: task.Supervised}
}

func (r reconciler) updateStale(record *task.Record, verdict task.Verdict) error {
	if record.Status == task.Running {
		return r.recoverTask(record, verdict)
	}
	return r.transactEnding(func(tx *Tx) error {
		record, err := tx.Load(record.Key())
		if err != nil {
			return err
		}
		return tx.settleIfUnstartable(record)
	})
}

// projectOutcome does in memory what the transaction that failed with cause would have stored.
func (i *Inspector) projectOutcome(record *task.Record, verdict task.Verdict, cause error) (Observation, error) {
	if verdict.Condition == task.Unstarted {
		return Observation{Record: record}, record.Requeue()
	}
	log, answer, err := i.root.Dir(record.Key()).Logs().Both()
	if err != nil {
		return Observation{}, err
	}
	result, err := i.buildResult(record, verdict.Ending, i.endTime(record, verdict, verdict.At), log, answer)
	unstored := errors.New("the outcome is not stored yet")
	if cause != nil {
		unstored = fmt.Errorf("%w: %w", unstored, cause)
	}
	return Observation{Record: record, Result: result, Unstored: unstored}, err
}

// FinalStatus is that of a task that has ended, whether or not its record says so yet.
func (i *Inspector) FinalStatus(record *task.Record) task.Status {
	if !record.Status.Active() {
		return record.Status
	}
	end := i.inspectActive(record).Ending
	end.Report = i.root.Dir(record.Key()).Report().Merge(end.Report)
	return end.Status(record.Stop)
}

func (i *Inspector) withResult(record *task.Record) (Observation, error) {
	result, err := i.root.Dir(record.Key()).Result()
	if err != nil || result != nil {
		return Observation{Record: record, Result: result}, err
	}
	if _, err := i.root.Load(record.Key()); err != nil { // it has just been removed
		return Observation{}, err
	}
	return Observation{}, fault.Errorf(fault.Storage, "the result of task %s is missing", record.ID).Hintf("try: tasks doctor")
}
