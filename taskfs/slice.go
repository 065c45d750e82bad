package taskfs

import (
	"bytes"
	"iter"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/crash"
	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// A long change goes through its tasks a slice to a transaction, and calls GiveWay in between. It
// reads them ahead, without the lock, so that a transaction has only to see that they are unchanged.

// SliceSize is how many tasks make a slice.
func SliceSize() int { return crash.Size(256) }

// bulkSize is as many tasks as take about a second to change.
const bulkSize = 4096

// Reading is a record that was read with no lock, or the reason that it could not be.
type Reading struct {
	Ref
	Record *task.Record // as it is stored, with no fallback marker
	Err    error        // ErrNoTask too if another task has the key by now
	draft  *draft       // nil if a transaction must read the task itself
}

// ReadAhead yields the tasks in order, and reads the next slice while its caller works.
func (r *Root) ReadAhead(refs []Ref) iter.Seq[Reading] {
	if len(refs) >= bulkSize {
		parallel.TuneForBulk()
	}
	return func(yield func(Reading) bool) {
		ahead := make(chan []Reading)
		done := make(chan struct{})
		defer close(done)
		go func() {
			defer close(ahead)
			for slice := range slices.Chunk(refs, SliceSize()) {
				select {
				case ahead <- readSlice(r, slice):
				case <-done:
					return
				}
			}
		}()
		for slice := range ahead {
			for _, reading := range slice {
				if !yield(reading) {
					return
				}
			}
		}
	}
}

func readSlice(r *Root, refs []Ref) []Reading {
	readings := make([]Reading, len(refs))
	_ = parallel.Each(len(refs), parallel.DriveWorkers, func(i int) error { // each keeps its own error
		readings[i].Ref = refs[i]
		readings[i].read(r.Dir(refs[i].Key))
		return nil
	})
	return readings
}

func (r *Reading) read(dir Dir) {
	record, stored, err := dir.load()
	if err == nil && record.Seq != r.Seq {
		err = ErrNoTask
	}
	if err != nil {
		r.Err = err
		return
	}
	r.Record = record
	d, err := newDraft(record, stored)
	if err == nil && record.Status == task.Queued {
		d.listed, err = list(dir)
	}
	if err == nil { // any other is for the transaction to meet
		r.draft = d
	}
}

func list(dir Dir) (*listing, error) {
	events, err := openEventLog(dir.file(eventsFile))
	if err != nil {
		return nil, err
	}
	names, err := disk.ReadNames(dir.path)
	return &listing{events, names}, err
}

// InSlices yields the readings so many at a time.
func InSlices(readings iter.Seq[Reading], size int) iter.Seq[[]Reading] {
	return func(yield func([]Reading) bool) {
		var slice []Reading
		for reading := range readings {
			slice = append(slice, reading)
			if len(slice) < size {
				continue
			}
			if !yield(slice) {
				return
			}
			slice = nil
		}
		if len(slice) > 0 {
			yield(slice)
		}
	}
}

// LoadSlice spares Load the tasks that are still as they were read. It takes those over, so that
// a second transaction reads them afresh. Changes to different tasks are then published in no order.
func (tx *Tx) LoadSlice(readings []Reading) {
	tx.order = journal.InLanes
	_ = parallel.Each(len(readings), parallel.CoreWorkers(), func(i int) error { // an error is for Load to meet again
		if d := readings[i].draft; d != nil && !d.isCurrent(tx.root.Dir(readings[i].Key)) {
			readings[i].draft = nil
		}
		return nil
	})
	for i, reading := range readings {
		if reading.draft != nil && tx.loaded[reading.Key] == nil {
			tx.hold(reading.draft)
		}
		readings[i].draft = nil
	}
}

func (d *draft) isCurrent(dir Dir) bool {
	data, err := disk.ReadFile(dir.file(recordFile))
	if err != nil || !bytes.Equal(data, d.stored.data) {
		return false
	}
	if d.listed == nil {
		return true
	}
	// A start and a requeue leave a record as it was, but not its log.
	size, err := disk.Size(dir.file(eventsFile))
	return disk.IgnoreMissing(err) == nil && size == d.listed.events.size
}

// HoldRecords keeps the files of some records open until release is called. A transaction that
// replaces them then leaves the freeing of their blocks to release, which needs no lock. That
// waits for the drive once a file, on a file system that is mounted with "discard".
func (r *Root) HoldRecords(readings []Reading) (release func() error) {
	var files []disk.File
	for _, reading := range readings[:min(len(readings), parallel.DescriptorShare())] {
		file, err := disk.Open(r.Dir(reading.Key).file(recordFile), unix.O_RDONLY|unix.O_NONBLOCK)
		if err == nil { // else the transaction frees it
			files = append(files, file)
		}
	}
	return func() error {
		return parallel.Each(len(files), parallel.DriveWorkers, func(i int) error {
			files[i].Close()
			return nil
		})
	}
}
