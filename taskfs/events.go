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

	"tasks/taskfs/disk"
)

// Events reads a task's events.jsonl. eventlog.go writes it.
type Events struct{ dir Dir }

// Events returns those of the task.
func (d Dir) Events() Events { return Events{d} }

// StoredEvent is a line of an event log.
type StoredEvent struct {
	Seq  int64
	Type string
	Line []byte // with its newline
}

// Read calls visit for each whole event from a byte offset on, and returns the offset to
// continue from. It skips damaged lines.
func (e Events) Read(offset int64, visit func(StoredEvent) error) (int64, error) {
	f, err := os.Open(e.dir.file(eventsFile))
	if errors.Is(err, fs.ErrNotExist) {
		if implied := e.implied(); implied != nil {
			return readEvents(bytes.NewReader(implied), offset, visit)
		}
		f, err = os.Open(e.dir.file(eventsFile)) // it may have been made since
	}
	if err != nil {
		return offset, disk.IgnoreMissing(err)
	}
	defer f.Close()
	return readEvents(f, offset, visit)
}

// implied is nil for a record that cannot be read, which is for others to report.
func (e Events) implied() []byte {
	record, _, err := e.dir.load()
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

// touch makes now the LastAt. If that fails, the task merely seems idle.
func (e Events) touch() { _ = os.Chtimes(e.dir.file(eventsFile), time.Time{}, time.Now()) }

// LastAt is when an event was last added to a task's log.
func (e Events) LastAt() time.Time {
	info, err := os.Stat(e.dir.file(eventsFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
