package engine

import (
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// A queued task can wait on two kinds of timer: an alarm (its start time or its queue
// timeout), and the end of the process that it is bound to.

// timers reads those of a root at one moment.
type timers struct {
	find Finder
	now  time.Time
}

func (tx *Tx) timers() timers { return timers{tx.Find, tx.Now.Time} }

// fireTimers acts on the alarms that are due and the bound processes that have ended.
func (tx *Tx) fireTimers() error {
	for _, record := range tx.Find.RecordsOf(tx.timers().dueTasks()) {
		if err := tx.settleIfUnstartable(record); err != nil {
			return err
		}
		if record.Status == task.Queued && record.NotBefore.Before(tx.Now.Time) {
			record.Release()
			tx.Save(record)
		}
	}
	return tx.forceDispatch()
}

// reprieve is what a queued task gets if its timeout came while the lock was busy. The transactions
// that were held up have that long to make room for it.
const reprieve = time.Second

// reprieveSince grants that after a long wait for the lock, which the timeout itself may have begun.
func (tx *Tx) reprieveSince(asked time.Time) {
	if tx.Now.Time.Sub(asked) < lockTimeout {
		return
	}
	since := asked.Add(-lockTimeout)
	until := tx.Now.Time.Add(reprieve)
	var due []task.Key
	for at, key := range tx.Find.Alarms() {
		if !at.Before(until) {
			break
		}
		due = append(due, key)
	}
	for _, key := range due {
		record, err := tx.Load(key) // one that cannot be read is for the dispatcher to report
		// The first release's helpers know no reprieve, so its tasks, which have no context, get none.
		if err == nil && record.Caller.Context != "" && record.Reprieve(since, until) {
			tx.Save(record)
		}
	}
}

func (t timers) dueTasks() (due []task.Key) {
	for at, key := range t.find.Alarms() {
		if !at.Before(t.now) {
			break
		}
		due = append(due, key)
	}
	for _, set := range t.find.BindingSets() {
		if !bindingEnded(t.bindingOf(set)) {
			continue
		}
		for ref := range t.find.Oldest(set) {
			due = append(due, ref.Key)
		}
	}
	return due
}

// bindingOf is the process that the tasks of a set are tied to, or nil if none can be read.
func (t timers) bindingOf(set taskfs.Set) *task.Binding {
	for ref := range t.find.Oldest(set) {
		if record, err := t.find.Load(ref.Key); err == nil {
			return record.Bind
		}
	}
	return nil
}

func (t timers) nextAlarm() time.Time {
	for at := range t.find.Alarms() {
		if !at.Before(t.now) { // an earlier one is that of an unreadable task
			return at.Add(time.Microsecond)
		}
	}
	return time.Time{}
}

// boundProcesses lists those that queued tasks are tied to, and that can be seen from here.
func (t timers) boundProcesses() (processes []task.Process) {
	for _, set := range t.find.BindingSets() {
		bind := t.bindingOf(set)
		if bind == nil {
			continue
		}
		if process, visible := proc.Locate(*bind); visible {
			processes = append(processes, process)
		}
	}
	return processes
}
