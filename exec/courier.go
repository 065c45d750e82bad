package exec

import (
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Courier carries a run's messages in and its worker's news out. It is safe for concurrent use.
type Courier struct {
	m     *Manager
	key   task.Key
	token string
}

// Courier returns the run's courier.
func (r *Run) Courier() Courier { return Courier{r.m, r.key, r.record.Run.Token} }

func (c Courier) transact(decide func(*change, *task.Record) error) error {
	return c.m.transact(func(tx *change) error {
		record, err := current(tx.Load, c.key, c.token)
		if err != nil {
			return err
		}
		return decide(tx, record)
	})
}

// Tell stores what the worker has said.
func (c Courier) Tell(news *task.News) error {
	err := c.transact(func(tx *change, record *task.Record) error { return tx.Apply(record, news, tx.now.Time) })
	_ = c.m.root.Checkpoint()
	return err
}

// Mail returns the undelivered messages, and whether no more can come.
func (c Courier) Mail() (waiting []taskfs.Message, closed bool) {
	record, err := c.m.root.Load(c.key) // first: the end of the input is the last message
	waiting, _ = c.m.root.Dir(c.key).Inbox().Waiting()
	return waiting, err == nil && record.Inbox.Closed
}

// Delivered marks a message that has been written to the command, and sets aside any
// that cannot be decoded.
func (c Courier) Delivered(message taskfs.Message) error {
	return c.transact(func(tx *change, record *task.Record) error {
		if _, err := tx.Waiting(c.key); err != nil {
			return err
		}
		return tx.Deliver(record, &message, tx.now.Time)
	})
}

// CloseInbox refuses further messages, unless one is waiting, and reports whether it did.
func (c Courier) CloseInbox() (closed bool) {
	err := c.transact(func(tx *change, record *task.Record) error {
		waiting, err := tx.Waiting(c.key)
		if closed = len(waiting) == 0; closed {
			record.Inbox.Closed = true
			tx.Save(record)
		}
		return err
	})
	return closed || err != nil // an agent left waiting for input would run to its deadline
}
