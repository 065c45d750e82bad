package engine

import (
	"errors"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Finish stores the outcome and releases the task. If that starts others and carryOn is
// set, it returns one of them, which saves starting a supervisor for it.
//
// An outcome that cannot be stored is left in a fallback marker for readers, and tried
// again until it can be: only this process knows all of it, and the queue behind it should
// go on unwatched.
func (r *Run) Finish(end task.Ending, carryOn bool) (next *Run) {
	at := proc.Now().Time
	for retry := Backoff(0); ; time.Sleep(retry.Next()) {
		tx, err := r.engine.commitEnding(func(tx *Tx) error {
			record, err := r.load(tx.Load)
			if err != nil {
				return err
			}
			if retry == 0 { // a stop may have been stored while it waited for the lock
				at = tx.Now.Time
			}
			return tx.settle(record, end, at)
		})
		if err == nil {
			r.live.Close()
			return r.handOver(tx, carryOn)
		}
		if r.giveUp(err, end, at) {
			r.live.Close()
			return nil
		}
		r.live.CloseWake() // tells waiters that the processes are gone
	}
}

// handOver spawns what the settling transaction started, less the task that it returns.
func (r *Run) handOver(tx *Tx, carryOn bool) (next *Run) {
	if carryOn && len(tx.launches) > 0 {
		next = r.engine.newRun(r.rootTag, tx.launches[0])
		tx.launches = tx.launches[1:]
	}
	tx.spawn()
	return next
}

// giveUp leaves the fallback markers, and reports whether trying again is pointless.
func (r *Run) giveUp(err error, end task.Ending, at time.Time) bool {
	if errors.Is(err, errSuperseded) || errors.Is(err, taskfs.ErrNoRoot) || errors.Is(err, taskfs.ErrNoTask) || taskfs.AsForeign(err) != nil {
		return true
	}
	marked := r.markOutcome(end, at) == nil
	return marked && isUnreadable(err)
}

// markOutcome lets readers tell how the task ended.
func (r *Run) markOutcome(end task.Ending, at time.Time) error {
	runtime := r.Dir().Runtime()
	if stop := r.record.Stop; stop != nil && stop.Unstored {
		if err := runtime.MarkStop(*stop); err != nil {
			return err
		}
	}
	return runtime.MarkExit(end, at)
}
