package taskfs

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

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

// LogAdmission writes the first event of a task that has just been added, unless that is implied.
func (tx *Tx) LogAdmission(record *task.Record) error {
	if record.Batch != 0 {
		return nil
	}
	return tx.loaded[record.Key()].events.addQueued(record)
}

func timestampOf(line []byte) time.Time { return gjson.GetBytes(line, "timestamp").Time() }

// StoredEvent is a line of an event log.
type StoredEvent struct {
	Seq  int64
	Type string
	Line []byte // with its newline
}

// Events calls visit for each whole event from a byte offset on, and returns the offset to
// continue from. It skips damaged lines.
func (d Dir) Events(offset int64, visit func(StoredEvent) error) (int64, error) {
	f, err := os.Open(d.file(eventsFile))
	if errors.Is(err, fs.ErrNotExist) {
		if implied := d.impliedEvents(); implied != nil {
			return readEvents(bytes.NewReader(implied), offset, visit)
		}
		f, err = os.Open(d.file(eventsFile)) // it may have been made since
	}
	if err != nil {
		return offset, disk.IgnoreMissing(err)
	}
	defer f.Close()
	return readEvents(f, offset, visit)
}

// impliedEvents is nil for a record that cannot be read, which is for others to report.
func (d Dir) impliedEvents() []byte {
	record, _, err := d.load()
	if err != nil {
		return nil
	}
	log, err := impliedLog(record)
	if log == nil || err != nil {
		return nil
	}
	return log.added
}

func readEvents(log io.ReaderAt, offset int64, visit func(StoredEvent) error) (int64, error) {
	lines := bufio.NewReader(io.NewSectionReader(log, offset, 1<<62))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		} else if err != nil {
			return offset, err
		}
		offset += int64(len(line))
		if !json.Valid(line) {
			continue
		}
		if err := visit(StoredEvent{gjson.GetBytes(line, "seq").Int(), gjson.GetBytes(line, "type").String(), line}); err != nil {
			return offset, err
		}
	}
}

// LastEventAt is when an event was last added to a task's log.
func (d Dir) LastEventAt() time.Time {
	info, err := os.Stat(d.file(eventsFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
