package engine

import (
	"cmp"
	"errors"
	"strings"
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
	at := cmp.Or(r.endedAt, proc.Now().Time)
	r.gap.begin()
	defer r.gap.freeze()
	r.backlog.close()
	r.backlog.takeUpOutbox()
	for retry := Backoff(0); ; time.Sleep(retry.Next()) {
		tx, err := r.backlog.flush(func(tx *Tx, record *task.Record, answerCut bool) error {
			r.gap.freeze()
			return tx.settle(record, noteLoss(end, answerCut), at)
		})
		if err == nil {
			r.live.Close()
			return r.spawnOrCarryOn(tx, carryOn)
		}
		if isNoLongerOurs(err) {
			r.giveUp()
			return nil
		}
		markErr := r.markOutcome(noteLoss(end, r.backlog.answerUnstored()), at)
		if markErr == nil && (IsOwnLimit(err) || isUnreadable(err)) { // trying again would not help
			r.giveUp()
			return nil
		}
		r.live.CloseWake() // tells waiters that the processes are gone
	}
}

// noteLoss adds a warning to the ending of a task whose answer is not whole.
func noteLoss(end task.Ending, answerCut bool) task.Ending {
	if answerCut {
		end.Warning = strings.TrimSuffix("part of the answer could not be stored; "+end.Warning, "; ")
	}
	return end
}

// spawnOrCarryOn spawns what the settling transaction started, less the task that it returns.
func (r *Run) spawnOrCarryOn(tx *Tx, carryOn bool) (next *Run) {
	e := r.engine
	config, err := e.root.Settings().Config() // whoever needs a broken one says so
	if err != nil {
		config = task.Config{} // no retention and no scopes
	}
	if e.root.Retention().IsDue(config.Retention, time.Now()) && e.Retention.start() {
		carryOn = false
	}
	// The orphans of any helper that this process started would come back among its next task's.
	// And with the setting scope, the next task is to have its own.
	if carryOn && len(tx.started) == 1 && len(tx.afterCommit) == 0 && !usesScopes(config) {
		next = e.newRun(r.rootTag, tx.started[0])
		tx.started = tx.started[1:]
	}
	tx.spawn()
	return next
}

// isNoLongerOurs reports whether a run's task is gone, or is another's to settle.
func isNoLongerOurs(err error) bool {
	return errors.Is(err, errSuperseded) || errors.Is(err, taskfs.ErrNoRoot) || errors.Is(err, taskfs.ErrNoTask) || taskfs.AsForeign(err) != nil
}

// giveUp releases the task with its outcome unstored.
func (r *Run) giveUp() {
	r.live.Close()
	r.engine.root.Launchers().NotifyAll() // one of them may be able to store it
}

// markOutcome lets readers tell how the task ended.
func (r *Run) markOutcome(end task.Ending, at time.Time) error {
	r.catchUp()
	runtime := r.Dir().Runtime()
	if stop := r.record.Stop; stop != nil && stop.Unstored {
		if err := runtime.MarkStop(*stop); err != nil {
			return err
		}
	}
	return runtime.MarkExit(end, at)
}

// tidyLimit bounds the running tasks that Tidy looks at. If each of many that end together
// looked at all the others, they would take quadratic time.
const tidyLimit = 64

// Tidy reconciles and checkpoints after the last task, when nobody waits for the supervisor. With
// many tasks running it checks only the latest starts: this task's stop may have killed a caller
// between its commit and its spawn.
func (r *Run) Tidy() {
	e := r.engine
	defer r.Checkpoint()
	latest := e.root.View().LatelyRunning(tidyLimit)
	if len(latest) < tidyLimit {
		e.Reconcile()
		return
	}
	for _, run := range latest {
		if e.Inspector.probe(run.Key) == task.Absent {
			e.Warn(e.reconciler().check(run))
		}
	}
}
