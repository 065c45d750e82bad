package engine

import (
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// EventLoop is how a supervisor goes on hearing of its task while a Run makes it wait.
type EventLoop interface {
	// Await handles the next event.
	Await(times ...task.Uptime)
	// Wake ends an Await. Any goroutine may call it.
	Wake()
}

// EndAttempt reports whether another attempt is to follow one that ended so, after the pause.
// An error says why that can never be stored.
func (r *Run) EndAttempt(end task.Ending, pause units.Duration, loop EventLoop) (retry bool, err error) {
	if !r.record.HasAttemptsLeft() {
		return false, nil
	}
	end.Report = r.Dir().Report().Merge(end.Report)
	ended := proc.Now().Time
	mayRetry := func(record *task.Record) bool { return record.MayRetry(end) }
	return r.step(loop, mayRetry, (*task.Record).BetweenAttempts, func(tx *Tx, record *task.Record) error {
		tx.Runtime().ForgetDeadline(record.Key())
		record.NoteAttemptEnd(end, ended, pause)
		return record.EndAttempt()
	})
}

// NextAttempt begins an attempt whose output starts at logOffset, unless a stop has come.
func (r *Run) NextAttempt(logOffset int64, loop EventLoop) (begun bool, err error) {
	unstopped := func(record *task.Record) bool { return record.Stop == nil }
	ended := r.record.Attempt
	hasBegun := func(record *task.Record) bool { return record.Attempt > ended }
	begun, err = r.step(loop, unstopped, hasBegun, func(tx *Tx, record *task.Record) error {
		if err := record.NextAttempt(logOffset, tx.Now); err != nil {
			return err
		}
		if err := tx.Worker().ForgetAttempt(record); err != nil {
			return err
		}
		return tx.saveWithEvent(record, task.EventStarted)
	})
	if begun {
		r.endedAt = time.Time{}
		r.gap.end()
		r.backlog.forgetAnswer()
	}
	return begun, err
}

// step is a change that must be on the disk before the supervisor goes on. It waits for the
// lock and for room for as long as wanted holds, and reports whether take was stored.
// A failing disk may keep a commit that was reported as failed: isTaken knows one by its record.
func (r *Run) step(loop EventLoop, wanted, isTaken func(*task.Record) bool, take func(*Tx, *task.Record) error) (taken bool, err error) {
	if !wanted(r.record) {
		return false, nil
	}
	r.backlog.takeUpOutbox()
	c := &change{last: true, done: loop.Wake}
	c.store = func(tx *Tx, record *task.Record) error {
		if isTaken(record) {
			taken = true
			return nil
		}
		taken = wanted(record)
		if !taken {
			return nil
		}
		return take(tx, record)
	}
	r.backlog.add(c)
	for stored := false; !stored && err == nil && wanted(r.record); {
		loop.Await()
		stored, err = r.backlog.progress(c)
	}
	stored := r.backlog.withdraw(c)
	r.catchUp()
	return stored && taken, err
}
