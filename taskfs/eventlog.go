package taskfs

import (
	"bytes"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// EventTx is what a transaction does to event logs.
type EventTx struct{ tx *Tx }

// Events returns that of the transaction.
func (tx *Tx) Events() EventTx { return EventTx{tx} }

// Append adds an event to the log of a task that the caller saves.
func (e EventTx) Append(record *task.Record, event task.Event, now time.Time) error {
	if record.DropsEvent(event.Type) {
		record.Worker.DroppedEvents++
		return nil
	}
	log, err := e.open(record)
	if err != nil {
		return err
	}
	return log.add(record, event, now)
}

// LogStop writes the event for a stop that this transaction is the first to store.
func (e EventTx) LogStop(record *task.Record, now time.Time) error {
	if record.Stop == nil || !record.Stop.Unstored {
		return nil
	}
	record.Stop.Unstored = false
	return e.Append(record, task.NewEvent(task.EventStopRequested, record.Stop.Cause), now)
}

// LogAdmission writes the first event of a task that has just been added, unless that is implied.
func (e EventTx) LogAdmission(record *task.Record) error {
	if record.Batch != 0 {
		return nil
	}
	return e.tx.loaded[record.Key()].events.addQueued(record)
}

func (e EventTx) open(record *task.Record) (*eventLog, error) {
	d := e.tx.touch(record)
	beingStaged := record.Batch != 0 && d.stored.data == nil
	if beingStaged && d.events != nil && d.events.seq == 0 { // its first event can no longer be implied
		return d.events, d.events.addQueued(record)
	}
	if d.events == nil {
		log, err := d.openEvents(e.tx.root.Dir(record.Key()))
		if err != nil {
			return nil, err
		}
		if log.size == 0 && d.implied != nil {
			log = d.implied
		}
		d.events = log
	}
	return d.events, nil
}

// eventLog is the end of an events.jsonl, and what a transaction adds to it.
type eventLog struct {
	size  int64
	seq   int64
	last  time.Time // the timestamp of that event
	added []byte
}

// envelopeHead is enough of a line to hold its type and seq.
const envelopeHead = 2048

func openEventLog(path string) (*eventLog, error) {
	log := &eventLog{}
	err := disk.With(path, unix.O_RDONLY, func(f disk.File) (err error) {
		log.size, err = f.Size()
		if err != nil {
			return err
		}
		buf := make([]byte, 4096)
		for end := log.size; end > 0 && log.seq == 0; { // a damaged line has no seq
			end, err = lineStart(f, end, buf)
			if err != nil {
				return err
			}
			head, err := f.ReadAt(buf[:envelopeHead], end)
			if err != nil {
				return err
			}
			head, _, _ = bytes.Cut(head, []byte("\n"))
			log.seq = gjson.GetBytes(head, "seq").Int()
			log.last = timestampOf(head)
		}
		last, err := f.ReadAt(buf[:1], max(log.size-1, 0))
		if len(last) == 1 && last[0] != '\n' {
			log.added = []byte("\n")
		}
		return err
	})
	return log, disk.IgnoreMissing(err)
}

// lineStart finds the start of the line that ends at end.
func lineStart(f disk.File, end int64, buf []byte) (int64, error) {
	for end--; end > 0; {
		from := max(end-int64(len(buf)), 0)
		block, err := f.ReadAt(buf[:end-from], from)
		if i := bytes.LastIndexByte(block, '\n'); i >= 0 || err != nil {
			return from + int64(i) + 1, err
		}
		end = from
	}
	return 0, nil
}

func (l *eventLog) add(record *task.Record, event task.Event, now time.Time) error {
	line, err := event.Line(record, l.seq+1, now)
	if err == nil {
		l.seq++
		l.last = now
		l.added = append(l.added, line...)
	}
	return err
}

// addSettled dates the outcome when the task ended, but no earlier than the event before it,
// which a busy lock may have delayed. A repair can then write the same line again.
func (l *eventLog) addSettled(record *task.Record, result []byte, endedAt time.Time) error {
	if l.last.After(endedAt) {
		endedAt = l.last
	}
	return l.add(record, task.Event{Type: task.EventSettled, Payload: result}, endedAt)
}

func timestampOf(line []byte) time.Time { return gjson.GetBytes(line, "timestamp").Time() }

// A task of a large batch has no events.jsonl until it is first changed, which spares the batch a
// third of its files. Until then its record implies the one event that it has had.

// impliedLog returns the log that a record stands for, or nil.
func impliedLog(record *task.Record) (*eventLog, error) {
	if record.Batch == 0 || record.Status != task.Queued {
		return nil, nil
	}
	log := &eventLog{}
	return log, log.addQueued(record)
}

func (l *eventLog) addQueued(record *task.Record) error {
	return l.add(record, record.LifecycleEvent(task.EventQueued), record.CreatedAt)
}
