package engine

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// stopIfRunFailed stops a task whose turn has come too late, since its run fails fast and has.
func (tx *Tx) stopIfRunFailed(record *task.Record) error {
	if record.FailFast == nil || record.Always {
		return nil
	}
	for culprit := range tx.Find.Each(slices.Collect(tx.Oldest(taskfs.FailuresOf(record.FailFast.Token)))) {
		order := StopOrder{task.NewStop(task.OriginTargeted, record.FailFast.By, tx.Now.Time), units.Unset}
		order.ByCancel = true
		order.FailFast(culprit)
		tx.failedFast++
		return tx.stop(order, record)
	}
	return nil
}
