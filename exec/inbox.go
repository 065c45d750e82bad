package exec

import (
	"context"
	"errors"
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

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

// Receipt is the JSON of msg.
type Receipt struct {
	ID    string `json:"task_id"`
	Seq   int    `json:"seq"`
	Depth int    `json:"depth"` // how many messages are undelivered, this one included
	key   task.Key
}

func checkMessage(text string) error {
	if len(text) > task.MaxMessageBytes {
		return fault.Invalidf("a message holds at most %s", units.Size(task.MaxMessageBytes)).Hintf("put the text in a file, and send its path")
	}
	return nil
}

// Send puts a message in a running task's inbox, if text is not nil, and after it the end
// of the task's input, if eof is set.
func (m *Manager) Send(ref string, text *string, eof bool) (receipt *Receipt, err error) {
	var messages []taskfs.Message
	if text != nil {
		messages, err = append(messages, taskfs.Message{Text: textutil.Bytes(*text)}), checkMessage(*text)
	}
	if eof {
		messages = append(messages, taskfs.Message{EOF: true})
	}
	config, configErr := m.root.Config()
	if err = errors.Join(err, configErr); err != nil {
		return nil, err
	}
	err = m.onTask(ref, func(c *change, record *task.Record) error {
		waiting, err := c.Waiting(record.Key())
		if err = errors.Join(err, checkRecipient(record, eof)); err != nil {
			return err
		}
		if text != nil && len(waiting) >= config.MaxWaitingMessages {
			return fault.Refusedf("task %s already has %d undelivered messages", record.ID, len(waiting)).
				Hintf("a task reads them with tasks recv, or on stdin if it was run with -i")
		}
		for i := range messages {
			messages[i].SentAt = c.now.Time
			err = errors.Join(err, c.Send(record, &messages[i]))
		}
		c.Wake(record.Key())
		receipt = &Receipt{record.ID, record.Inbox.Sent, len(waiting) + len(messages), record.Key()}
		return err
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
	case record.Agent.Deaf():
		return resume(fault.Refusedf("the agent %s cannot read a message while it runs, only on resume", record.Agent.Name))
	case record.Inbox.Closed:
		return resume(fault.Refusedf("the input of task %s has been closed", record.ID))
	case eof && !record.ReadsMessages():
		return fault.Refusedf("task %s is not interactive, so it has no input to close", record.ID).Hintf("run it with -i")
	}
	return nil
}

// AwaitDelivery returns once a message has been delivered.
func (m *Manager) AwaitDelivery(ctx context.Context, receipt *Receipt) error {
	return m.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		t, err := m.observe(receipt.key)
		switch {
		case err != nil || t.record.Inbox.Delivered >= receipt.Seq:
			return true, err
		case t.Result != nil:
			return true, fault.Refusedf("task %s ended (%s) before message %d was delivered", t.ID, t.Status, receipt.Seq)
		}
		w.Activity(receipt.key)
		return false, nil
	})
}

// Messages lists a task's inbox, which is empty once the task has settled.
func (m *Manager) Messages(ref string) (*Messages, error) {
	key, err := m.Resolve(ref)
	if err != nil {
		return nil, err
	}
	messages, err := m.root.Dir(key).Inbox().Messages()
	return describeMessages(messages), err
}

// ReceiveOptions qualifies Receive.
type ReceiveOptions struct{ Wait, One bool }

// Receive takes the undelivered messages of the task that the caller is inside, and passes
// them to deliver. If that fails they are put back.
func (m *Manager) Receive(ctx context.Context, options ReceiveOptions, deliver func(*Messages) error) error {
	key, err := m.inside("recv")
	if err != nil {
		return err
	}
	var taken []taskfs.Message
	err = m.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		record, err := m.root.Load(key)
		if err != nil {
			return false, unknownIfGone(key, err)
		}
		if record.Inbox.Sent > 0 && m.root.Dir(key).Inbox().HasMail() {
			taken, err = m.take(key, options.One)
		}
		if done = len(taken) > 0 || !options.Wait || err != nil; !done && !record.Status.Active() {
			return true, fault.Refusedf("task %s is %s, so no message can come", record.ID, record.Status)
		} else if !done {
			w.Activity(key)
		}
		return done, err
	})
	if err != nil {
		return err
	}
	if err = deliver(describeMessages(taken)); err != nil && len(taken) > 0 {
		m.warn(m.putBack(key, taken))
	}
	return err
}

func (m *Manager) take(key task.Key, one bool) (taken []taskfs.Message, err error) {
	err = m.onKey(key, func(c *change, record *task.Record) error {
		taken, err = c.Waiting(key)
		// The end of the input is for the supervisor.
		if taken = slices.DeleteFunc(taken, func(m taskfs.Message) bool { return m.EOF }); one && len(taken) > 1 {
			taken = taken[:1]
		}
		for i := range taken {
			err = errors.Join(err, c.Deliver(record, &taken[i], c.now.Time))
		}
		return err
	})
	return taken, err
}

func (m *Manager) putBack(key task.Key, taken []taskfs.Message) error {
	return m.onKey(key, func(c *change, record *task.Record) (err error) {
		for _, message := range taken {
			if record.Status.Active() {
				err = errors.Join(err, c.Undeliver(record, message))
			}
		}
		return err
	})
}
