package taskfs

import (
	"bytes"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// draft is a record as a transaction has it.
type draft struct {
	record  *task.Record
	stored  stored
	entries entries // as of the last Save
	events  *eventLog
	implied *eventLog // by the record as it was loaded
	listed  *listing  // by ReadAhead
	touched bool      // it is among the changed
	saved   bool
}

func newDraft(record *task.Record, stored stored) (*draft, error) {
	implied, err := impliedLog(record)
	return &draft{record: record, stored: stored, entries: entriesOf(record), implied: implied}, err
}

// listing is what settling a task reads besides its record.
type listing struct {
	events *eventLog
	names  []string
}

func (d *draft) openEvents(dir Dir) (*eventLog, error) {
	if d.listed != nil {
		return d.listed.events, nil
	}
	return openEventLog(dir.file(eventsFile))
}

func (d *draft) fileNames(dir Dir) ([]string, error) {
	if d.listed != nil {
		return d.listed.names, nil
	}
	return disk.ReadNames(dir.path)
}

func (d *draft) ops() (ops opList, err error) {
	key := d.record.Key()
	if d.events != nil && len(d.events.added) > 0 {
		ops = append(ops, journal.Write(taskFile(key, eventsFile), d.events.size, d.events.added))
	}
	if !d.saved {
		return ops, nil
	}
	data, err := encodeStored(d.stored, d.record)
	if err != nil || bytes.Equal(data, d.stored.data) {
		return ops, err
	}
	if at, ok := onlyDifference(d.stored.data, data); ok {
		return append(ops, journal.Op{Kind: journal.Patch, Path: taskFile(key, recordFile), Offset: int64(at), Data: data[at : at+1]}), nil
	}
	return append(ops, journal.Op{Kind: journal.Put, Path: taskFile(key, recordFile), Data: data}), nil
}

// onlyDifference finds the one byte in which two files differ. Overwriting one
// byte is as atomic as a rename, and needs no room.
func onlyDifference(before, after []byte) (at int, ok bool) {
	if len(before) != len(after) {
		return 0, false
	}
	for before[at] == after[at] {
		at++
	}
	return at, bytes.Equal(before[at+1:], after[at+1:])
}
