package engine

import (
	"cmp"
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// A run that fails fast is stopped by the transaction that stores its first failure, or that admits
// more of it afterwards, before anything is dispatched. The order is the one that its caller gives.

// FailFastOrder stops tasks because another has not completed.
func FailFastOrder(culprit *task.Record, by task.Requester, now time.Time) StopOrder {
	order := StopOrder{task.NewStop(task.OriginTargeted, by, now), units.Unset}
	order.ByCancel = true
	order.FailFast(culprit)
	return order
}

// setFailFast moves a task to another run, or to none, unless it has ended or is about to.
func (tx *Tx) setFailFast(record *task.Record, run task.FailFast) {
	if record.Status.Active() && record.Stop == nil && record.FailFast != run {
		record.FailFast = run
		tx.Save(record)
	}
}

// suspect notes a run that may have both a failure and active tasks.
func (tx *Tx) suspect(run task.FailFast) {
	if run.Token != "" && !slices.Contains(tx.suspects, run) {
		tx.suspects = append(tx.suspects, run)
	}
}

func (tx *Tx) stopFailedRuns() error {
	for len(tx.suspects) > 0 { // a stop may fail a task of another run
		run := tx.suspects[0]
		tx.suspects = tx.suspects[1:]
		if err := tx.stopIfFailed(run); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) stopIfFailed(run task.FailFast) error {
	unstopped := slices.Collect(tx.Oldest(taskfs.UnstoppedOfRun(run.Token)))
	if len(unstopped) == 0 {
		return nil
	}
	failures := tx.Find.Members(taskfs.FailedOfRun(run.Token))
	if len(failures) == 0 {
		return nil
	}
	order := FailFastOrder(slices.MinFunc(failures, causeFirst), run.By, tx.Now.Time)
	members := tx.Find.Records(unstopped)
	if err := tx.stop(order, members...); err != nil {
		return err
	}
	for _, record := range members { // a task that is spared once stays so
		tx.setFailFast(record, task.FailFast{})
	}
	return nil
}

// causeFirst orders failures by time. A dependent has the time of its cause if that never ran, and
// is nearly always the younger.
func causeFirst(a, b *task.Record) int {
	return cmp.Or(a.FinishedAt.Compare(b.FinishedAt), cmp.Compare(a.Seq, b.Seq))
}
