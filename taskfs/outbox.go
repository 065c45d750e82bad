package taskfs

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"tasks/taskfs/disk"
	"tasks/taskfs/ipc"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Outbox keeps what a task's own processes did while the root's lock was busy, a file for each
// Note. Writing one takes no lock. WorkerTx.Apply stores them all, along with its own update.
type Outbox struct{ dir Dir }

// Outbox returns that of the task.
func (d Dir) Outbox() Outbox { return Outbox{d} }

// Note is an event that was emitted, or else the messages that were received.
type Note struct {
	Type     string          `json:"type,omitempty"`
	Payload  json.RawMessage `json:"payload,omitempty"`
	Received []int           `json:"received,omitempty"` // their Seqs
	At       time.Time       `json:"at"`

	name string
}

var errOutboxFull = errors.New("the outbox is full")

// Empty reports whether no note waits.
func (o Outbox) Empty() bool {
	names, err := disk.ReadNames(o.dir.file(outboxDir))
	return err == nil && len(names) == 0
}

// Post keeps a note durably, and wakes the supervisor to store it. An error means that the note
// has no effect.
func (o Outbox) Post(note Note) error {
	data, err := textutil.JSONLine(note)
	if err != nil {
		return err
	}
	path, err := o.nextPath(note.At)
	if err != nil {
		return err
	}
	if err := disk.MakeDir(o.dir.file(outboxDir)); err != nil {
		return err
	}
	if err := disk.ReplaceSynced(path, data); err != nil {
		return err
	}
	// The note is in force even if its name is not durable.
	_ = disk.SyncDirs([]string{o.dir.Path()})
	_ = disk.SyncDir(o.dir.file(outboxDir))
	o.dir.Events().touch()
	o.dir.Runtime().Notify(ipc.Notification{})
	return nil
}

// nextPath sorts after every note that waits. It holds the time, so that replaying the removal of
// an earlier note cannot remove this one.
func (o Outbox) nextPath(now time.Time) (string, error) {
	names, err := disk.ReadNames(o.dir.file(outboxDir))
	if err != nil {
		return "", err
	}
	order := now.UnixNano()
	var held int64
	for _, name := range names {
		digits, _, _ := strings.Cut(name, "-")
		order = max(order, number(digits)+1)
		size, _ := disk.Size(o.dir.file(outboxDir + "/" + name)) // it may just have been stored
		held += max(size, disk.BlockSize)
	}
	if held >= task.MaxUnstoredBytes {
		return "", errOutboxFull
	}
	return o.dir.file(fmt.Sprintf("%s/%019d-%08x.json", outboxDir, order, rand.Uint32())), nil
}

// notes is what an outbox holds, oldest first.
type notes []Note

// read gives a blank Note for a file that is damaged, so that it is removed with the rest.
func (o Outbox) read() (all notes, err error) {
	names, err := disk.ReadNames(o.dir.file(outboxDir))
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	for _, name := range names {
		var note Note
		if _, err := readJSON(o.dir.file(outboxDir+"/"+name), &note); errors.Is(err, ErrDamaged) {
			note = Note{}
		} else if err != nil {
			return nil, err
		}
		note.name = name
		all = append(all, note)
	}
	return all, nil
}

// said is the events among them.
func (all notes) said() (said task.Said) {
	for _, note := range all {
		if note.Type != "" {
			update := task.DatedUpdate{At: note.At}
			update.Add(task.Event{Type: note.Type, Payload: note.Payload})
			said = append(said, update)
		}
	}
	return said
}

// receivedAt is when a message was received, or the zero time.
func (all notes) receivedAt(seq int) time.Time {
	for _, note := range all {
		if slices.Contains(note.Received, seq) {
			return note.At
		}
	}
	return time.Time{}
}

// Received reports whether a note says that a message was received. One that cannot be read shows
// when it is stored.
func (o Outbox) Received(seq int) bool {
	noted, _ := o.read()
	return !noted.receivedAt(seq).IsZero()
}

// LatestReport is the last turn.result among the notes and what else was said, or nil. What cannot
// be read counts as none.
func (o Outbox) LatestReport(said task.Said) *task.Report {
	noted, _ := o.read()
	return noted.said().With(said).Sum().Report
}

// takeNotes empties a task's outbox, and returns what no earlier call has.
func (tx *Tx) takeNotes(key task.Key) (notes, error) {
	all, err := tx.root.Dir(key).Outbox().read()
	path := func(note Note) string { return taskFile(key, outboxDir+"/"+note.name) }
	all = slices.DeleteFunc(all, func(note Note) bool { return tx.last.has(path(note)) })
	for _, note := range all {
		tx.last.add(journal.Remove, path(note))
	}
	return all, err
}
