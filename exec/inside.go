package exec

import (
	"errors"
	"time"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// A call from inside a task spends that task's time, so it avoids waiting for a busy lock.

// reconcile leaves the work to others if the caller is inside a task and the lock is busy.
func (s *session) reconcile() {
	if s.enclosing() == "" || !s.root.TxLock().Busy() {
		s.engine.Reconcile()
	}
}

// storeOrNote runs store on the caller's own task. If the lock stays busy it calls note instead,
// which posts to the task's outbox. Should that fail, it waits for the lock after all.
func (s *session) storeOrNote(key task.Key, store func(*engine.Tx, *task.Record) error, note func() error) error {
	record, ok := s.takesNotes(key)
	if !ok {
		return s.onKey(key, store)
	}
	if s.root.Dir(key).Outbox().Empty() { // or else it has waited already
		restore := s.root.TxLock().LimitWait(patience(record))
		err := s.onKey(key, store)
		restore()
		if !errors.Is(err, taskfs.ErrBusy) {
			return err
		}
	}
	_, ok = s.takesNotes(key) // it may have ended during the wait
	if ok && s.root.Ownership().Check() == nil && note() == nil {
		return nil
	}
	return s.onKey(key, store)
}

// takesNotes reports whether a task has a supervisor that will store its outbox. One with no context
// may have the first release's. A record that cannot be read is for the transaction to report.
func (s *session) takesNotes(key task.Key) (*task.Record, bool) {
	record, err := s.root.Load(key)
	return record, err == nil && record.Status == task.Running && record.Caller.Context != ""
}

// patience is how long a running task can afford to wait for the lock. Some wait is worth it,
// since readers see only the events that are stored.
func patience(record *task.Record) time.Duration {
	const most, share = time.Second, 10
	left := share * most
	if record.Run.Deadline != 0 {
		left = min(left, time.Duration(record.Run.Deadline-proc.Now().Uptime))
	}
	if record.Stop != nil {
		left = min(left, time.Duration(record.Grace))
	}
	if record.Ready.Timeout > 0 && !record.IsReady() {
		left = min(left, time.Duration(record.Ready.Timeout))
	}
	return left / share
}
