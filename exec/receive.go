package exec

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// ReceiveOptions qualifies Receive.
type ReceiveOptions struct{ Wait, One bool }

// Receive takes the undelivered messages of the task that the caller is inside, and passes
// them to deliver. If that fails they are put back.
func (s InboxService) Receive(ctx context.Context, options ReceiveOptions, deliver func(*Messages) error) error {
	key, err := s.inside("recv")
	if err != nil {
		return err
	}
	var taken []taskfs.Message
	err = s.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		record, err := s.root.Load(key)
		if err != nil {
			return false, unknownIfGone(key, err)
		}
		if record.Inbox.Sent > 0 && s.root.Dir(key).Inbox().HasMail() {
			taken, err = s.take(key, options.One)
		}
		switch {
		case err != nil || len(taken) > 0 || !options.Wait:
			return true, err
		case !record.Status.Active():
			return true, fault.Refusedf("task %s is %s, so no message can come", record.ID, record.Status)
		}
		w.Activity(key)
		return false, nil
	})
	if err != nil {
		return err
	}
	err = deliver(describeMessages(taken))
	if err != nil && len(taken) > 0 {
		s.engine.Warn(s.putBack(key, taken))
	}
	return err
}

func (s InboxService) take(key task.Key, one bool) (taken []taskfs.Message, err error) {
	dir := s.root.Dir(key)
	endTurn, err := dir.Inbox().TakeTurn()
	if errors.Is(err, fs.ErrNotExist) { // the task has just settled
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer endTurn()
	store := func(tx *engine.Tx, record *task.Record) error {
		waiting, err := tx.Inbox().Waiting(key)
		if err != nil {
			return err
		}
		taken = receivable(waiting, one)
		for i := range taken {
			if err := tx.Inbox().Receive(record, &taken[i], tx.Now.Time); err != nil {
				return err
			}
		}
		return nil
	}
	err = s.storeOrNote(key, store, func() error {
		waiting, err := dir.Inbox().Waiting()
		taken = receivable(waiting, one)
		if err != nil || len(taken) == 0 {
			return err
		}
		note := taskfs.Note{At: proc.Now().Time}
		for i := range taken {
			taken[i].DeliveredAt = note.At
			note.Received = append(note.Received, taken[i].Seq)
		}
		return dir.Outbox().Post(note)
	})
	return taken, err
}

// receivable leaves out the end of the input, which is for the supervisor.
func receivable(waiting []taskfs.Message, one bool) []taskfs.Message {
	waiting = slices.DeleteFunc(waiting, func(m taskfs.Message) bool { return m.EOF })
	if one && len(waiting) > 1 {
		return waiting[:1]
	}
	return waiting
}

func (s InboxService) putBack(key task.Key, taken []taskfs.Message) error {
	if err := s.engine.StoreOutbox(key); err != nil { // or a note would deliver them again
		return err
	}
	return s.onKey(key, func(tx *engine.Tx, record *task.Record) error {
		if !record.Status.Active() {
			return nil
		}
		for _, message := range taken {
			if err := tx.Inbox().Undeliver(record, message); err != nil {
				return err
			}
		}
		return nil
	})
}
