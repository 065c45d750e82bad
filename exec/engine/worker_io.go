package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// WorkerIO carries a run's messages in and its worker's updates out. It is safe for concurrent
// use, and what it cannot store at once it stores later.
type WorkerIO struct {
	backlog   *backlog
	delivered *atomic.Int64 // the newest seq that was written to a command
}

// WorkerIO returns the run's handle for the goroutines that serve its command.
func (r *Run) WorkerIO() WorkerIO { return WorkerIO{r.backlog, &r.delivered} }

// Apply takes what the worker has said. It blocks while the worker is far ahead of a busy lock.
func (w WorkerIO) Apply(update task.WorkerUpdate) { w.backlog.submitUpdate(update) }

// UnstoredReport is the worker's latest result, if it may be missing from the disk.
func (w WorkerIO) UnstoredReport() task.Report { return w.backlog.unstoredReport() }

// Undelivered returns the messages that wait, and whether no more can come. What cannot be
// read now is read at the next call.
func (w WorkerIO) Undelivered() (waiting []taskfs.Message, closed bool) {
	record, err := w.backlog.peek() // first: the end of the input is the last message
	closed = err == nil && record.Inbox.Closed
	return w.waiting(), closed
}

func (w WorkerIO) waiting() []taskfs.Message {
	e := w.backlog.engine
	waiting, err := e.root.Dir(w.backlog.key).Inbox().Waiting()
	e.Warn(err)
	return slices.DeleteFunc(waiting, func(m taskfs.Message) bool { return int64(m.Seq) <= w.delivered.Load() })
}

// MarkDelivered is for a message that has been written to the command. It also sets aside
// any that cannot be decoded.
func (w WorkerIO) MarkDelivered(message taskfs.Message) {
	w.delivered.Store(int64(message.Seq))
	now := proc.Now().Time
	w.backlog.submit(&change{store: func(tx *Tx, record *task.Record) error {
		if _, err := tx.Inbox().Waiting(record.Key()); err != nil {
			return err
		}
		return tx.Inbox().Deliver(record, &message, now)
	}}, lockTimeout)
}

// senderTimeout is how long CloseInbox waits for the lock, whose holder may be sending.
const senderTimeout = time.Second

// CloseInbox refuses further messages, unless one is waiting, and reports whether it did.
//
// An agent left waiting for input would run to its deadline, so a lock that stays busy is not
// waited for. A message that then gets in first is counted as undelivered.
func (w WorkerIO) CloseInbox() (closed bool) {
	decide := sync.OnceValue(func() bool { return len(w.waiting()) == 0 })
	var closing atomic.Bool
	w.backlog.submit(&change{
		alter: func(record *task.Record) { record.Inbox.Closed = record.Inbox.Closed || closing.Load() },
		store: func(_ *Tx, record *task.Record) error {
			record.Inbox.Closed = record.Inbox.Closed || decide()
			return nil
		},
	}, senderTimeout)
	closing.Store(decide())
	return decide()
}
