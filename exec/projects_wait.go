package exec

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// probation is how long a new task with no readiness check is watched before it counts as up.
// That is enough to see a mistyped command fail.
const probation = 300 * time.Millisecond

// UpReport is what is told of a project's tasks on their way up, each at most once.
type UpReport struct {
	Up func(Admission)
	// Blocked is for a task that cannot start, for a reason that the others' coming up will not remove.
	Blocked func(t *Task, queueIsFull bool)
}

// AwaitUp keeps a submission's tasks up to date until all are up. It returns early with the first
// that has ended badly or keeps failing.
func (s ProjectService) AwaitUp(ctx context.Context, submission *Submission, report UpReport) (failed *Task, err error) {
	var all []*startup
	for i := range submission.Admissions {
		admission := &submission.Admissions[i]
		isStep := admission.Status == task.Completed || submission.awaitsEnd(admission.ID)
		all = append(all, &startup{Admission: admission, firstAttempt: max(admission.Attempt, 1), isStep: isStep})
	}
	err = s.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		done = true
		// Dependents are read first, so that the cause of a failure is seen whenever its effect is.
		for _, a := range slices.Backward(all) {
			a.Task, err = s.observeLatest(a.Task)
			if err != nil {
				return false, err
			}
		}
		for _, a := range all {
			if a.hasFailed() {
				failed = a.Task
				return true, nil
			}
			isUp := a.isUp(w)
			if isUp && !a.shown {
				a.shown = true
				report.Up(*a.Admission)
			}
			if !isUp && !a.shownBlocked {
				a.shownBlocked = s.reportIfBlocked(a.Task, report)
			}
			done = done && isUp
			if a.Result == nil {
				w.Activity(a.key)
			}
		}
		if done {
			return true, nil
		}
		return false, s.engine.Contexts.CheckStranded(s.engine.Finder(), queuedRecords(submission.Tasks()), false)
	})
	if fault.CodeOf(err) == fault.Timeout { // the caller says what the queued ones wait for
		s.addDetails(submission.Tasks())
	}
	return failed, err
}

// queuedRecords leaves out the held tasks too, which count as up.
func queuedRecords(tasks []*Task) (records []*task.Record) {
	for _, t := range tasks {
		if t.Status == task.Queued && !t.Held {
			records = append(records, t.record)
		}
	}
	return records
}

func (s ProjectService) reportIfBlocked(t *Task, report UpReport) (reported bool) {
	if t.Status != task.Queued {
		return false
	}
	if unmet := t.record.After.Unmet(); unmet != nil {
		return s.reportIfBehindHeld(t, unmet.ID, report)
	}
	explainer, err := s.engine.WaitExplainer()
	if err != nil { // the next look asks again
		return false
	}
	block := explainer.Block(t.record)
	if block == nil {
		return false
	}
	// The scheduler may have been read just after the task started, and count its own slot against it.
	if now, err := s.observeAgain(t.ref()); err != nil || now.Status != task.Queued {
		return false
	}
	t.WaitingFor = explainer.Explain(t.record)
	report.Blocked(t, block.Kind == task.BlockSlots)
	return true
}

func (s ProjectService) reportIfBehindHeld(t *Task, dependencyID string, report UpReport) (reported bool) {
	dependency, err := s.observe(t.record.Sibling(dependencyID))
	if err != nil || !dependency.Held { // after an error, the next look asks again
		return false
	}
	t.WaitingFor = "tasks start " + dependency.ID + " (" + cmp.Or(dependency.Name, "it") + " is held)"
	report.Blocked(t, false)
	return true
}

// awaitsEnd reports whether any of the tasks starts only when the given one has finished.
func (s *Submission) awaitsEnd(id string) bool {
	return slices.ContainsFunc(s.Admissions, func(a Admission) bool {
		return slices.ContainsFunc(a.record.After, func(after task.Dependency) bool { return after.ID == id && !after.Ready })
	})
}

// observeLatest is a task as it is now, or the one that has restarted it since.
func (s ProjectService) observeLatest(t *Task) (*Task, error) {
	now, err := s.observeAgain(t.ref())
	if err != nil {
		return t, err
	}
	next, err := s.successor(now.record)
	if next == nil {
		return now, err
	}
	return s.observeLatest(s.asRecorded(next))
}

// startup is one task on its way up.
type startup struct {
	*Admission
	isStep       bool // it is meant to finish
	firstAttempt int  // that this caller has waited for
	readyAttempt int
	readySince   time.Time // as this caller has seen it
	shown        bool
	shownBlocked bool
}

func (a *startup) hasFailed() bool {
	if a.Status == task.Completed { // a server that puts itself in the background ends like this
		return a.ReadyCheck.Given() && !a.isStep && !a.shown
	}
	if a.Result != nil {
		return true
	}
	passed := a.Ready && a.ReadyCheck.Given()
	return !passed && a.record.KeepsFailing(a.firstAttempt)
}

func (a *startup) isUp(w *taskfs.Watcher) bool {
	switch {
	case a.Status == task.Completed, a.Held:
		return true
	case a.isStep:
		return false
	case a.BetweenAttempts(): // one that is run again and again may do its work in a moment
		return !a.ReadyCheck.Given() && a.LastAttempt != nil && a.LastAttempt.Error == nil
	case !a.Ready:
		return false
	case a.ReadyCheck.Given(), a.Admission.Admission == Replayed:
		return true
	case a.readyAttempt != a.Attempt:
		a.readyAttempt = a.Attempt
		a.readySince = time.Now()
	}
	w.SweepEvery(probation / 3)
	return time.Since(a.readySince) >= probation
}
