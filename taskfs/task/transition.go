package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Moment is one instant on both clocks: the date for people, uptime for deadlines.
type Moment struct {
	Time   time.Time
	Uptime Uptime
}

// NewRecord returns a queued top-level task.
func NewRecord(owner, id string, spec Spec, now time.Time) *Record {
	return &Record{Version: Version, ID: id, Owner: owner, Status: Queued, Spec: spec, Requires: spec.Features(), Depth: 1, CreatedAt: now}
}

// ErrTransition marks a change of status that the lifecycle does not allow.
var ErrTransition = errors.New("illegal transition")

// checkTransition refuses an action unless the task has one of the given statuses.
func (r *Record) checkTransition(action string, from ...Status) error {
	if !slices.Contains(from, r.Status) {
		return fmt.Errorf("%w: cannot %s task %s, which is %s", ErrTransition, action, r.ID, r.Status)
	}
	return nil
}

// Start moves a queued task to running, with its first attempt.
func (r *Record) Start(run Run, now Moment) error {
	if err := r.checkTransition("start", Queued); err != nil {
		return err
	}
	r.Status = Running
	r.Run = &run
	r.Run.StartedUptime = now.Uptime
	r.StartedAt = now.Time
	r.Attempt = 1
	r.EnterCommand(now)
	return nil
}

// Requeue puts back a running task whose command provably never started.
func (r *Record) Requeue() error {
	if err := r.checkTransition("requeue", Running); err != nil {
		return err
	}
	r.Status = Queued
	r.Run = nil
	r.Attempt = 0
	r.StartedAt = time.Time{}
	r.DeadlineAt = time.Time{}
	return nil
}

// Finish gives an active task the final status that its result has.
func (r *Record) Finish(result *Result) error {
	if err := r.checkTransition("settle", Queued, Running); err != nil {
		return err
	}
	r.Status = result.Status
	r.FinishedAt = result.CreatedAt
	r.OnFinishIsDue = r.OnFinish != ""
	r.EnvironmentKept = r.KeepEnv
	return nil
}

// Overdue is when the task must be gone whatever its supervisor does, or 0.
func (r *Record) Overdue() Uptime {
	switch {
	case r.Run.KillAt != 0:
		return r.Run.KillAt
	case r.Run.Deadline != 0:
		return r.Run.Deadline.Add(r.Grace)
	}
	return 0
}

// MayRetry reports whether the attempt that ended so is followed by another.
func (r *Record) MayRetry(end Ending) bool {
	if !r.HasAttemptsLeft() || end.Failure.Code == CodeWorkerLost || r.StoppedForGood() {
		return false
	}
	status := end.Status(r.Stop)
	return status == Failed || status == Completed && r.Restart == RestartAlways
}

// BetweenAttempts reports whether the task is in the pause before another attempt.
func (r *Record) BetweenAttempts() bool {
	return r.Status == Running && r.Run.Phase == PhaseBackoff
}

// EndAttempt forgets an attempt that another will follow. The task keeps its slot and leases.
func (r *Record) EndAttempt() error {
	if r.Status != Running || r.BetweenAttempts() {
		return fmt.Errorf("%w: task %s has no attempt to end", ErrTransition, r.ID)
	}
	r.Stop = nil // it can only be the attempt's own deadline
	r.Run.KillAt = 0
	r.Run.Process = Process{}
	r.Run.Paused = false
	r.Run.Readiness = Unchecked
	r.EnterPhase(PhaseBackoff, "")
	return nil
}

// NextAttempt begins another attempt, whose output starts at logOffset.
func (r *Record) NextAttempt(logOffset int64, now Moment) error {
	if !r.BetweenAttempts() {
		return fmt.Errorf("%w: task %s is not between attempts", ErrTransition, r.ID)
	}
	r.Attempt++
	r.RetryOffsets = append(r.RetryOffsets, logOffset)
	if r.IsService() {
		r.RetryOffsets = r.RetryOffsets[max(len(r.RetryOffsets)-KeptAttempts, 0):]
	}
	r.Worker.Progress = nil
	r.Worker.Activity = nil
	r.Worker.Approvals = nil
	if r.ResumedFrom == "" { // each attempt is a new conversation
		r.Worker.Totals = Spend{}
	}
	r.EnterCommand(now)
	return nil
}

// AddDependency makes the task wait for another, and requires what a build needs to understand that.
func (r *Record) AddDependency(d Dependency) {
	r.After = append(r.After, d)
	if d.Ready && !slices.Contains(r.Requires, FeatureAfterReady) {
		r.Requires = append(slices.Clip(r.Requires), FeatureAfterReady)
	}
}

// Runnable reports whether nothing but capacity holds a queued task back.
func (r *Record) Runnable() bool { return r.After.Unmet() == nil && r.NotBefore.IsZero() }

// Precondition says in words why a task is not Runnable, or is empty.
func (r *Record) Precondition() string {
	if r.OnHold() {
		return "tasks start " + r.ID + " (it is held)"
	}
	if unmet := r.After.Unmet(); unmet != nil {
		return unmet.awaited()
	}
	if !r.NotBefore.IsZero() {
		return "its start time, " + r.NotBefore.Format(time.RFC3339)
	}
	return ""
}

// QueueExpiry is when a task that is still queued fails, or the zero time. The wait for the task
// that it restarts does not count, or a slow stop would leave neither.
func (r *Record) QueueExpiry() time.Time {
	if r.QueueTimeout == 0 || r.AwaitsReplaced() {
		return time.Time{}
	}
	expiry := cmp.Or(r.ReplacedAt, r.CreatedAt).Add(time.Duration(r.QueueTimeout))
	if r.ReprievedUntil.After(expiry) {
		return r.ReprievedUntil
	}
	return expiry
}

// Reprieve puts off a QueueExpiry that lies between two times to the later, and reports whether it
// did. It does so once only, or a root that is always busy would let no task expire.
func (r *Record) Reprieve(since, until time.Time) bool {
	expiry := r.QueueExpiry()
	if r.Status != Queued || !r.ReprievedUntil.IsZero() || expiry.Before(since) || !expiry.Before(until) {
		return false
	}
	r.ReprievedUntil = until
	return true
}

// Alarm is the next time at which a queued task needs attention, or the zero time.
func (r *Record) Alarm() time.Time {
	expiry := r.QueueExpiry()
	if r.NotBefore.IsZero() || !expiry.IsZero() && expiry.Before(r.NotBefore) {
		return expiry
	}
	return r.NotBefore
}
