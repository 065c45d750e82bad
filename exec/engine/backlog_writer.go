package engine

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// triesBeforeLoss is how often storing the worker's update must fail before an attempt may
// end without it. A passing error then loses nothing.
const triesBeforeLoss = 5

// portion is how much of a backlog one transaction takes.
type portion int

const (
	everything  portion = iota
	changesOnly         // the pending update stays for a later one
	updateLost          // the pending update is counted as lost
)

// finisher settles the task. It is told whether part of the answer is lost.
type finisher func(tx *Tx, record *task.Record, answerCut bool) error

func (b *backlog) startWriter() {
	if b.since.IsZero() && !b.isClosed() {
		b.since = time.Now()
		b.err = nil
		b.writer.Go(b.write)
	}
}

// write is the writer's whole life, which lasts while there is something to store.
func (b *backlog) write() {
	var retry Backoff
	for b.keepWriting() {
		tx, err := b.flush(nil)
		if tx != nil {
			tx.spawn()
		}
		if err == nil {
			retry = 0
			b.engine.Warn(b.engine.root.Journal().CheckpointIfLong())
		} else if !isHopeless(err) {
			b.engine.Warn(err)
			b.pause(retry.Next())
		}
	}
}

func (b *backlog) keepWriting() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.isClosed() && !isHopeless(b.err) && !b.pastOwnLimit() && b.hasUnstored() {
		return true
	}
	b.since = time.Time{}
	notifyDone(b.changes)
	return false
}

// pastOwnLimit reports whether the submitter's `ulimit -f` is in the way, which no wait mends.
func (b *backlog) pastOwnLimit() bool {
	return errors.Is(b.err, unix.EFBIG) && b.failures >= triesBeforeLoss
}

func (b *backlog) hasUnstored() bool { return b.pending.waiting() || b.hasUrgent() }

func (b *backlog) hasUrgent() bool {
	return slices.ContainsFunc(b.changes, func(c *change) bool { return !c.lazy })
}

func notifyDone(changes []*change) {
	for _, c := range changes {
		if c.done != nil {
			c.done()
		}
	}
}

// close returns when the writer has gone. The caller must then flush.
func (b *backlog) close() {
	b.mu.Lock()
	close(b.closed)
	b.mu.Unlock()
	b.writer.Wait()
}

func (b *backlog) isClosed() bool {
	select {
	case <-b.closed:
		return true
	default:
		return false
	}
}

func (b *backlog) pause(d time.Duration) {
	select {
	case <-b.closed:
	case <-time.After(d):
	}
}

// isHopeless reports whether trying again cannot help.
func isHopeless(err error) bool {
	return errors.Is(err, errSuperseded) || errors.Is(err, taskfs.ErrNoRoot) || isUnreadable(err)
}

// flush makes one try at storing the backlog, followed by finish if that is not nil. It
// returns the transaction that it committed, if any, for the caller to spawn; and an error if
// something is left.
func (b *backlog) flush(finish finisher) (*Tx, error) {
	tx, err := b.commitAll(finish)
	if err == nil {
		return tx, nil
	}
	// The pending update may be large. It must not hold up a stop, nor an outcome for ever.
	smaller, ok := b.smallerPortion(finish != nil)
	if !ok {
		return nil, err
	}
	if smaller == updateLost {
		return b.commitOrLose(finish)
	}
	tx, smallerErr := b.commit(smaller, finish)
	if smallerErr != nil {
		return nil, smallerErr
	}
	return tx, err
}

// commitOrLose gives the pending update up, but only if it fails once more after the rest was seen
// to fit. The earlier tries may have met a disk that was full, and is no longer.
func (b *backlog) commitOrLose(finish finisher) (*Tx, error) {
	_, err := b.commit(updateLost, func(tx *Tx, record *task.Record, answerCut bool) error {
		tx.Rehearse()
		if finish == nil {
			return nil
		}
		return finish(tx, record, answerCut)
	})
	if !errors.Is(err, taskfs.ErrRehearsed) {
		return nil, err
	}
	if tx, err := b.commitAll(finish); err == nil {
		return tx, nil
	}
	return b.commit(updateLost, finish)
}

// commitAll gives finish a transaction of its own if need be: a result is made from the files,
// and would not show an answer or a delivery of the same one.
func (b *backlog) commitAll(finish finisher) (*Tx, error) {
	b.mu.Lock()
	unstored := b.hasUnstored()
	b.mu.Unlock()
	if finish != nil && unstored {
		tx, err := b.commit(everything, nil)
		if err != nil {
			return nil, err
		}
		tx.spawn()
	}
	return b.commit(everything, finish)
}

func (b *backlog) smallerPortion(finishing bool) (smaller portion, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.pending.waiting() || isHopeless(b.err):
		return everything, false
	case finishing || slices.ContainsFunc(b.changes, func(c *change) bool { return c.last }):
		return updateLost, b.failures >= triesBeforeLoss
	}
	return changesOnly, b.hasUrgent()
}

func (b *backlog) commit(p portion, finish finisher) (*Tx, error) {
	var record *task.Record
	var taken int
	tx, err := b.engine.commitEnding(func(tx *Tx) (err error) {
		b.mu.Lock()
		tx.OnAbort(b.mu.Unlock)
		record, err = loadRun(tx.Load, b.key, b.token)
		if err != nil {
			return err
		}
		taken, err = b.store(tx, record, p)
		if err != nil || finish == nil {
			return err
		}
		return finish(tx, record, b.pending.answerCut || p == updateLost && b.pending.hasAnswer)
	})
	if err != nil {
		b.mu.Lock()
		b.err = err
		b.failures++
	} else {
		b.committed(record, taken, p)
	}
	close(b.tried)
	b.tried = make(chan struct{})
	b.mu.Unlock()
	return tx, err
}

// store puts the backlog in a transaction, and returns how many of the changes it took.
func (b *backlog) store(tx *Tx, record *task.Record, p portion) (taken int, err error) {
	switch p {
	case everything:
		err = b.pending.store(tx, record)
	case updateLost:
		b.pending.storeLoss(tx, record)
	case changesOnly:
	}
	if err != nil {
		return 0, err
	}
	wasReady := record.IsReady()
	for _, c := range b.changes {
		if c.last && p == changesOnly { // it came during the wait for the lock
			break
		}
		if err := c.apply(tx, record); err != nil {
			return 0, err
		}
		taken++
	}
	tx.Save(record)
	if record.IsReady() && !wasReady {
		return taken, tx.notifyDependents(record)
	}
	return taken, nil
}

func (c *change) apply(tx *Tx, record *task.Record) error {
	if c.alter != nil {
		c.alter(record)
	}
	if err := tx.Events().LogStop(record, tx.Now.Time); err != nil || c.store == nil {
		return err
	}
	return c.store(tx, record)
}

// committed forgets what a transaction has stored.
func (b *backlog) committed(record *task.Record, taken int, p portion) {
	b.latest = record
	for _, c := range b.changes[:taken] {
		c.stored = true
	}
	notifyDone(b.changes[:taken])
	b.changes = slices.Delete(b.changes, 0, taken)
	if p == changesOnly {
		return
	}
	b.pending.clear(p == updateLost)
	b.clears++
	b.since = time.Now()
	b.err = nil
	b.failures = 0
}
