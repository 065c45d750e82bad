package exec

import (
	"context"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// InboxService carries messages to running tasks.
type InboxService struct{ *session }

// Message is a message as callers see it.
type Message struct {
	Seq         int       `json:"seq"`
	Text        string    `json:"text"`
	EOF         bool      `json:"eof"`
	SentAt      time.Time `json:"sent_at"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
}

// Messages is the JSON of msg --list and of recv.
type Messages struct {
	Messages []Message `json:"messages"`
}

func describeMessages(stored []taskfs.Message) *Messages {
	list := &Messages{[]Message{}}
	for _, s := range stored {
		list.Messages = append(list.Messages, Message{s.Seq, string(s.Text), s.EOF, s.SentAt, s.DeliveredAt})
	}
	return list
}

// Receipt is the JSON of msg. Keys are not stored, so their receipt has only the ID.
type Receipt struct {
	ID    string `json:"task_id"`
	Seq   int    `json:"seq,omitempty"`
	Depth int    `json:"depth,omitempty"` // how many messages are undelivered, this one included
	task  taskfs.Ref

	Untyped bool `json:"-"` // the task has a terminal, at which the message will not be typed
}

func checkMessage(text string) error {
	if len(text) > task.MaxMessageBytes {
		return fault.Invalidf("a message holds at most %s", units.Size(task.MaxMessageBytes)).Hintf("put the text in a file, and send its path")
	}
	return nil
}

// Send puts a message in a running task's inbox, if text is not nil, and after it the end
// of the task's input, if eof is set.
func (s InboxService) Send(ref string, text *string, eof bool) (receipt *Receipt, err error) {
	var messages []taskfs.Message
	if text != nil {
		if err := checkMessage(*text); err != nil {
			return nil, err
		}
		messages = append(messages, taskfs.Message{Text: textutil.Bytes(*text)})
	}
	if eof {
		messages = append(messages, taskfs.Message{EOF: true})
	}
	config, err := s.root.Settings().Config()
	if err != nil {
		return nil, err
	}
	err = s.onTask(ref, func(tx *engine.Tx, record *task.Record) error {
		if err := checkRecipient(record, eof); err != nil {
			return err
		}
		waiting, err := tx.Inbox().Waiting(record.Key())
		if err != nil {
			return err
		}
		if text != nil && len(waiting) >= config.MaxWaitingMessages {
			return fault.Refusedf("task %s already has %d undelivered messages", record.ID, len(waiting)).
				Hintf("a task reads them with tasks recv, or on stdin if it was run with -i")
		}
		for _, message := range messages {
			message.SentAt = tx.Now.Time
			if err := tx.Inbox().Send(record, &message); err != nil {
				return err
			}
		}
		tx.Runtime().Wake(record.Key())
		receipt = &Receipt{record.ID, record.Inbox.Sent, len(waiting) + len(messages), taskfs.RefOf(record), record.TTY && !record.ReadsMessages()}
		return nil
	})
	return receipt, err
}

func checkRecipient(record *task.Record, eof bool) error {
	resume := func(problem *fault.Error) error {
		return problem.Hintf("once it has finished, continue it with: tasks resume %s TEXT", record.ID)
	}
	switch {
	case record.Status == task.Queued:
		return fault.Refusedf("task %s is still queued, and only a running task takes messages", record.ID)
	case record.Status != task.Running:
		return fault.Refusedf("task %s is %s, and only a running task takes messages", record.ID, record.Status).
			Hintf("continue it with: tasks resume %s TEXT", record.ID)
	case record.Agent.IgnoresMessages():
		return resume(fault.Refusedf("the agent %s cannot read a message while it runs, only on resume", record.Agent.Name))
	case record.Inbox.Closed:
		return resume(fault.Refusedf("the input of task %s has been closed", record.ID))
	case eof && !record.ReadsMessages():
		return fault.Refusedf("task %s is not interactive, so it has no input to close", record.ID).Hintf("run it with -i")
	}
	return nil
}

// AwaitDelivery returns once a message has been delivered.
func (s InboxService) AwaitDelivery(ctx context.Context, receipt *Receipt) error {
	return s.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		t, err := s.observeAgain(receipt.task)
		switch {
		case err != nil || t.record.Inbox.Delivered >= receipt.Seq || s.root.Dir(t.key).Outbox().Received(receipt.Seq):
			return true, err
		case t.Result != nil:
			return true, fault.Refusedf("task %s ended (%s) before message %d was delivered", t.ID, t.Status, receipt.Seq)
		}
		w.Activity(t.key)
		return false, nil
	})
}

// AwaitRunning returns once a task is no longer queued.
func (s InboxService) AwaitRunning(ctx context.Context, t *Task) error {
	return s.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		now, err := s.observeAgain(t.ref())
		if err != nil || now.Status != task.Queued {
			return true, err
		}
		w.Activity(t.key)
		return false, nil
	})
}

// List lists a task's inbox, which is empty once the task has settled.
func (s InboxService) List(ref string) (*Messages, error) {
	key, err := s.resolve(ref)
	if err != nil {
		return nil, err
	}
	messages, err := s.root.Dir(key).Inbox().Messages()
	return describeMessages(messages), err
}
