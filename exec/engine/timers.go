package engine

import (
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// A queued task can wait on two kinds of timer: an alarm (its start time or its queue
// timeout), and the end of the process that it is bound to.

// fireTimers acts on the alarms that are due and the bound processes that have ended.
func (tx *Tx) fireTimers() error {
	for _, record := range tx.Find.RecordsOf(tx.dueTasks()) {
		if err := tx.settleIfUnstartable(record); err != nil {
			return err
		}
		if record.Status == task.Queued && record.NotBefore.Before(tx.Now.Time) {
			record.NotBefore = time.Time{}
			tx.Save(record)
		}
	}
	return tx.forceDispatch()
}

func (tx *Tx) dueTasks() (due []task.Key) {
	for at, key := range tx.Alarms() {
		if !at.Before(tx.Now.Time) {
			break
		}
		due = append(due, key)
	}
	for _, set := range tx.BindingSets() {
		if !bindingEnded(tx.bindingOf(set)) {
			continue
		}
		for ref := range tx.Oldest(set) {
			due = append(due, ref.Key)
		}
	}
	return due
}

// bindingOf is the process that the tasks of a set are tied to, or nil if none can be read.
func (tx *Tx) bindingOf(set taskfs.Set) *task.Binding {
	for ref := range tx.Oldest(set) {
		if record, err := tx.Load(ref.Key); err == nil {
			return record.Bind
		}
	}
	return nil
}

func (tx *Tx) nextAlarm() time.Time {
	for at := range tx.Alarms() {
		if !at.Before(tx.Now.Time) { // an earlier one is that of an unreadable task
			return at.Add(time.Microsecond)
		}
	}
	return time.Time{}
}

// boundProcesses lists those that queued tasks are tied to, and that can be seen from here.
func (tx *Tx) boundProcesses() (processes []task.Process) {
	for _, set := range tx.BindingSets() {
		bind := tx.bindingOf(set)
		if bind == nil {
			continue
		}
		if process, visible := proc.Locate(*bind); visible {
			processes = append(processes, process)
		}
	}
	return processes
}
