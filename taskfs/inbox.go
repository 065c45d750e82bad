package taskfs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Inbox is the messages that were sent to one task.
type Inbox struct{ dir Dir }

// Message is one file of an inbox. It waits in inbox/, and moves to inbox/delivered/,
// or to inbox/unreadable/ if it cannot be decoded.
type Message struct {
	Seq         int            `json:"seq"`
	Text        textutil.Bytes `json:"text"`
	EOF         bool           `json:"eof,omitempty"` // no text: close the command's stdin
	SentAt      time.Time      `json:"sent_at"`
	DeliveredAt time.Time      `json:"delivered_at,omitzero"`
}

const (
	deliveredDir  = inboxDir + "/delivered"
	unreadableDir = inboxDir + "/unreadable"

	// deliveredKept bounds the history of a task that lives on messages.
	deliveredKept = 1000
)

func messageFile(key task.Key, dir string, seq int) string {
	return taskFile(key, fmt.Sprintf("%s/%06d.json", dir, seq))
}

// read decodes one directory of an inbox, oldest first, and lists the undecodable.
func (in Inbox) read(dir string) (messages []Message, unreadable []string, err error) {
	names, err := disk.ReadNames(in.dir.file(dir))
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		digits, isMessage := strings.CutSuffix(name, ".json")
		if !isMessage {
			continue
		}
		var message Message
		found, err := readJSON(in.dir.file(dir+"/"+name), &message)
		seq := int(number(digits))
		switch {
		case errors.Is(err, ErrDamaged), found && (seq == 0 || message.Seq != seq):
			unreadable = append(unreadable, name)
		case err != nil:
			return nil, nil, err
		case found:
			messages = append(messages, message)
		}
	}
	slices.SortFunc(messages, func(a, b Message) int { return cmp.Compare(a.Seq, b.Seq) })
	return messages, unreadable, nil
}

// undelivered is read for the inbox itself, less what the outbox says was received.
func (in Inbox) undelivered() (messages []Message, unreadable []string, err error) {
	noted, err := in.dir.Outbox().read() // first: a note goes only after its messages have
	if err != nil {
		return nil, nil, err
	}
	messages, unreadable, err = in.read(inboxDir)
	return slices.DeleteFunc(messages, func(m Message) bool { return !noted.receivedAt(m.Seq).IsZero() }), unreadable, err
}

// Waiting lists a task's undelivered messages, oldest first.
func (in Inbox) Waiting() ([]Message, error) {
	messages, _, err := in.undelivered()
	return messages, err
}

// TakeTurn keeps a task's other receivers waiting until end is called, since one of them may do
// without the root's lock.
func (in Inbox) TakeTurn() (end func(), err error) {
	dir, err := disk.Open(in.dir.file(inboxDir), unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	if err := dir.Lock(); err != nil {
		dir.Close()
		return nil, err
	}
	return dir.Close, nil
}

// Messages lists the delivered messages too.
func (in Inbox) Messages() ([]Message, error) {
	// In the order that a message passes through them, so that one on the move is not missed.
	waiting, _, err := in.read(inboxDir)
	if err != nil {
		return nil, err
	}
	noted, err := in.dir.Outbox().read()
	if err != nil {
		return nil, err
	}
	all, _, err := in.read(deliveredDir)
	for _, message := range waiting {
		if len(all) == 0 || message.Seq > all[len(all)-1].Seq {
			message.DeliveredAt = noted.receivedAt(message.Seq)
			all = append(all, message)
		}
	}
	return all, err
}

// Unread counts the messages that were sent and never delivered. The count is only a remark
// in a result, so what cannot be listed is left out of it.
func (in Inbox) Unread() int {
	waiting, unreadable, _ := in.undelivered()
	setAside, _ := disk.ReadNames(in.dir.file(unreadableDir))
	waiting = slices.DeleteFunc(waiting, func(m Message) bool { return m.EOF })
	return len(waiting) + len(unreadable) + len(setAside)
}

// HasMail reports whether any file waits in a task's inbox, readable or not.
func (in Inbox) HasMail() bool {
	names, err := disk.ReadNames(in.dir.file(inboxDir))
	return err != nil || slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".json") })
}

// InboxTx is what a transaction does to inboxes.
type InboxTx struct{ tx *Tx }

// Inbox returns that of the transaction.
func (tx *Tx) Inbox() InboxTx { return InboxTx{tx} }

// Send puts a message in a task's inbox, and gives it its Seq.
func (in InboxTx) Send(record *task.Record, message *Message) error {
	record.Inbox.Sent++
	message.Seq = record.Inbox.Sent
	record.Inbox.Closed = record.Inbox.Closed || message.EOF
	in.tx.Save(record)
	return putJSON(in.tx, messageFile(record.Key(), inboxDir, message.Seq), message)
}

// Deliver marks a waiting message as delivered.
func (in InboxTx) Deliver(record *task.Record, message *Message, now time.Time) error {
	key := record.Key()
	message.DeliveredAt = now
	record.Inbox.Delivered = max(record.Inbox.Delivered, message.Seq)
	in.tx.Save(record)
	if err := putJSON(in.tx, messageFile(key, deliveredDir, message.Seq), message); err != nil {
		return err
	}
	in.tx.files.add(journal.Remove, messageFile(key, inboxDir, message.Seq))
	if message.Seq > deliveredKept {
		in.tx.files.add(journal.Remove, messageFile(key, deliveredDir, message.Seq-deliveredKept))
	}
	return nil
}

// Receive is Deliver for a message that the task has asked for, and will now act on.
func (in InboxTx) Receive(record *task.Record, message *Message, now time.Time) error {
	record.Worker.Prompt(now)
	return in.Deliver(record, message, now)
}

func (in InboxTx) deliverNoted(record *task.Record, noted notes) error {
	if len(noted) == 0 {
		return nil
	}
	messages, _, err := in.tx.root.Dir(record.Key()).Inbox().read(inboxDir)
	if err != nil {
		return err
	}
	for _, message := range messages {
		if at := noted.receivedAt(message.Seq); !at.IsZero() {
			if err := in.Receive(record, &message, at); err != nil {
				return err
			}
		}
	}
	return nil
}

// Undeliver puts back a message that its reader could not pass on.
func (in InboxTx) Undeliver(record *task.Record, message Message) error {
	message.DeliveredAt = time.Time{}
	record.Inbox.Delivered = min(record.Inbox.Delivered, message.Seq-1)
	in.tx.Save(record)
	if err := putJSON(in.tx, messageFile(record.Key(), inboxDir, message.Seq), message); err != nil {
		return err
	}
	in.tx.files.add(journal.Remove, messageFile(record.Key(), deliveredDir, message.Seq))
	return nil
}

// Waiting is Inbox.Waiting, and sets aside what cannot be decoded.
func (in InboxTx) Waiting(key task.Key) ([]Message, error) {
	messages, unreadable, err := in.tx.root.Dir(key).Inbox().undelivered()
	for _, name := range unreadable {
		path := taskFile(key, inboxDir+"/"+name)
		if in.tx.files.has(path) { // an earlier call has seen to it
			continue
		}
		if data, err := disk.ReadFile(in.tx.root.abs(path)); err == nil {
			in.tx.files.put(taskFile(key, unreadableDir+"/"+name), data)
			in.tx.files.add(journal.Remove, path)
		}
	}
	return messages, err
}
