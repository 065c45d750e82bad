package taskfs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
)

// Tx is a transaction. Its View shows its own changes to records and the index;
// nothing reaches the disk until its callback has returned nil.
type Tx struct {
	View
	loaded    map[task.Key]*draft
	changed   []*draft
	changes   Changes
	queues    task.Queues // if they were set
	hadQueued bool        // it has loaded a task that was queued
	batch     *Batch      // that it drafts, or commits

	first     opList         // new directories
	files     opList         // published before the records
	last      opList         // published after them
	alongside []func() error // what cannot be journaled
	onAbort   []func()
	err       error // met where it could not be returned; it fails the commit

	needsFence bool          // whatever its records require
	order      journal.Order // see LoadSlice
}

// opList is ops in the order in which they are published.
type opList []journal.Op

func (l *opList) add(kind journal.Kind, path string) {
	*l = append(*l, journal.Op{Kind: kind, Path: path})
}

func (l *opList) put(path string, data []byte) {
	*l = append(*l, journal.Op{Kind: journal.Put, Path: path, Data: data})
}

func (l *opList) has(path string) bool {
	return slices.ContainsFunc(*l, func(op journal.Op) bool { return op.Path == path })
}

// Update runs decide as one durable, all-or-nothing transaction. decide must not
// wait for a process, a pipe or a terminal.
func (r *Root) Update(decide func(*Tx) error) error {
	return r.exclusively(func(j *journal.Journal) error {
		tx := r.newTx()
		err := decide(tx)
		if err == nil {
			err = tx.commit(j)
		}
		if err != nil {
			for _, release := range tx.onAbort {
				release()
			}
		}
		return err
	})
}

func (r *Root) newTx() *Tx { return &Tx{View: *r.View(), loaded: map[task.Key]*draft{}} }

// OnAbort has release called if the transaction fails, before the lock is given up.
func (tx *Tx) OnAbort(release func()) { tx.onAbort = append(tx.onAbort, release) }

// ErrRehearsed ends a transaction that was a rehearsal, and for which the disk had room.
var ErrRehearsed = errors.New("it was only rehearsed")

// Rehearse has the transaction prepared, and then taken back.
func (tx *Tx) Rehearse() {
	tx.alongside = append(tx.alongside, func() error { return ErrRehearsed })
}

// Load returns the transaction's one copy of a record, to read, or to alter and Save.
func (tx *Tx) Load(key task.Key) (*task.Record, error) {
	if d, ok := tx.loaded[key]; ok {
		return d.record, nil
	}
	record, stored, err := tx.root.Dir(key).loadFor(tx.batch)
	if err != nil {
		return nil, err
	}
	d, err := newDraft(record, stored)
	if err != nil {
		return nil, err
	}
	tx.hold(d)
	return record, nil
}

// Holds reports whether the transaction has loaded a task, or added it.
func (tx *Tx) Holds(key task.Key) bool { return tx.loaded[key] != nil }

// Taken reports whether anything has a key, even what is no task yet.
func (tx *Tx) Taken(key task.Key) bool { return tx.Holds(key) || disk.Exists(tx.root.Dir(key).Path()) }

// reserve takes the next n Seqs, and returns the last.
func (tx *Tx) reserve(n int64) int64 {
	last := tx.index.Count(seqCounter) + n
	if tx.hasLaterSets() {
		tx.index.SetCount(indexedCounter, last)
	}
	tx.index.SetCount(seqCounter, last)
	return last
}

// makeRoom gives a new task its Seq and its directory.
func (tx *Tx) makeRoom(record *task.Record) {
	record.Seq = tx.reserve(1)
	if tx.err == nil {
		tx.err = tx.root.Dir(record.Key()).vacate()
	}
	tx.first.add(journal.MakeDir, taskDir(record.Key()))
}

// Add enters a new task and gives it its Seq.
func (tx *Tx) Add(record *task.Record) {
	if tx.batch != nil {
		tx.batch.enlist(record)
	} else {
		tx.makeRoom(record)
	}
	d := &draft{record: record, events: &eventLog{}}
	tx.loaded[record.Key()] = d
	tx.Save(record)
}

// hold makes a record that has just been read the transaction's copy.
func (tx *Tx) hold(d *draft) {
	tx.loaded[d.record.Key()] = d
	tx.hadQueued = tx.hadQueued || d.record.Status == task.Queued
	tx.root.Dir(d.record.Key()).Runtime().applyStopMarker(d.record)
	tx.applyDeferredStop(d.record)
}

// Save stores a record that Load returned, and brings the index in line with it.
func (tx *Tx) Save(record *task.Record) {
	d := tx.touch(record)
	tx.reindex(d, entriesOf(record))
	d.saved = true
}

// SaveInPlace is Save for a change that moves the task in no set of the index. That spares
// working out its entries, of which a task has one for each dependency.
func (tx *Tx) SaveInPlace(record *task.Record) { tx.touch(record).saved = true }

// reindex replaces a task's entries in the index.
func (tx *Tx) reindex(d *draft, to entries) {
	left, joined := tx.index.Move(d.entries.Entries, to.Entries)
	tx.changes.add(d.entries, to, left, joined)
	d.entries = to
}

func (tx *Tx) touch(record *task.Record) *draft {
	d := tx.loaded[record.Key()]
	if !d.touched {
		d.touched = true
		tx.changed = append(tx.changed, d)
	}
	return d
}

// Settle stores a task's outcome, and removes the files that only an active task needs.
// complete must make the record final and return its result.
func (tx *Tx) Settle(record *task.Record, complete func(output, answer *tasklog.Log) (*task.Result, error)) (*task.Result, error) {
	key := record.Key()
	dir := tx.root.Dir(key).Path()
	names, err := tx.loaded[key].fileNames(tx.root.Dir(key))
	if err != nil {
		return nil, err
	}
	output, answer, err := tasklog.OpenListed(dir, names)
	if err != nil { // an outcome must not wait on a log that cannot be read; `output` reports that
		output, answer = &tasklog.Log{}, &tasklog.Log{}
	}
	result, err := complete(output, answer)
	if err != nil {
		return nil, err
	}
	data, err := textutil.JSONLine(result)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if isTransient(name) {
			tx.last.add(journal.Remove, taskFile(key, name))
		}
	}
	tx.files.put(taskFile(key, resultFile), data)
	tx.Save(record)
	events, err := tx.Events().open(record)
	if err != nil {
		return nil, err
	}
	return result, events.addSettled(record, data, result.CreatedAt)
}

// Discard removes a finished task. Root.Sweep then frees its space.
func (tx *Tx) Discard(record *task.Record) {
	tx.reindex(tx.loaded[record.Key()], entries{})
	tx.files.add(journal.Discard, taskDir(record.Key()))
}

// now is the time of an event whose cause may be older than the events before it.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

func putJSON[T any](tx *Tx, path string, value T) error {
	data, err := textutil.JSONLine(value)
	if err != nil {
		return err
	}
	tx.files.put(path, data)
	return nil
}

// commit orders the ops for readers, who hold no lock: a task enters its new
// sets, then its record changes, and only then does it leave the old ones.
func (tx *Tx) commit(j *journal.Journal) error {
	if tx.err != nil {
		return tx.err
	}
	if err := tx.Err(); err != nil {
		return err
	}
	queues, err := queueOps(tx)
	if err != nil {
		return err
	}
	entered, left := tx.index.Ops()
	ops := slices.Concat(tx.first, queues, entered, tx.files)
	for _, d := range tx.changed {
		if err := tx.spellOut(d); err != nil {
			return err
		}
		more, err := d.ops()
		if err != nil {
			return err
		}
		ops = append(ops, more...)
	}
	ops = slices.Concat(ops, left, tx.last)
	if len(ops) == 0 {
		return nil
	}
	return explainWrite(j.Commit(ops, tx.order, tx.alongside))
}

// spellOut stores, with a record that is saved, what that only implied: the first event of a
// batch's task, and the stop that a fallback marker added.
func (tx *Tx) spellOut(d *draft) error {
	if !d.saved {
		return nil
	}
	if d.implied != nil {
		if _, err := tx.Events().open(d.record); err != nil {
			return err
		}
		d.record.Batch = 0
	}
	return tx.Events().LogStop(d.record, now())
}

func explainWrite(err error) error {
	if IsFull(err) {
		return fault.Errorf(fault.Storage, "the state root's disk is full: %w", err).Hintf("free some space, or try: tasks prune --older-than 0")
	} else if err != nil && AsForeign(err) == nil {
		return fmt.Errorf("cannot write the state root: %w", err)
	}
	return err
}
