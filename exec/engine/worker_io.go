package engine

import (
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// WorkerIO carries a run's messages in and its worker's updates out. It is safe for concurrent use.
type WorkerIO struct {
	engine *Engine
	key    task.Key
	token  string
}

// WorkerIO returns that of the run.
func (r *Run) WorkerIO() WorkerIO { return WorkerIO{r.engine, r.record.Key(), r.record.Run.Token} }

func (w WorkerIO) transact(decide func(*Tx, *task.Record) error) error {
	return w.engine.Transact(func(tx *Tx) error {
		record, err := loadRun(tx.Load, w.key, w.token)
		if err != nil {
			return err
		}
		return decide(tx, record)
	})
}

// Apply stores what the worker has said.
func (w WorkerIO) Apply(update *task.WorkerUpdate) error {
	err := w.transact(func(tx *Tx, record *task.Record) error { return tx.Apply(record, update, tx.Now.Time) })
	w.engine.Warn(w.engine.root.Checkpoint())
	return err
}

// Undelivered returns the messages that wait, and whether no more can come. What cannot be
// read now is read at the next call.
func (w WorkerIO) Undelivered() (waiting []taskfs.Message, closed bool) {
	record, err := w.engine.root.Load(w.key) // first: the end of the input is the last message
	closed = err == nil && record.Inbox.Closed
	waiting, err = w.engine.root.Dir(w.key).Inbox().Waiting()
	w.engine.Warn(err)
	return waiting, closed
}

// MarkDelivered is for a message that has been written to the command. It also sets aside
// any that cannot be decoded.
func (w WorkerIO) MarkDelivered(message taskfs.Message) error {
	return w.transact(func(tx *Tx, record *task.Record) error {
		if _, err := tx.Waiting(w.key); err != nil {
			return err
		}
		return tx.Deliver(record, &message, tx.Now.Time)
	})
}

// CloseInbox refuses further messages, unless one is waiting, and reports whether it did.
func (w WorkerIO) CloseInbox() (closed bool) {
	err := w.transact(func(tx *Tx, record *task.Record) error {
		waiting, err := tx.Waiting(w.key)
		if err != nil {
			return err
		}
		closed = len(waiting) == 0
		if closed {
			record.Inbox.Closed = true
			tx.Save(record)
		}
		return nil
	})
	return closed || err != nil // an agent left waiting for input would run to its deadline
}
