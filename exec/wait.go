package exec

import (
	"context"
	"errors"
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
	"tasks/taskfs/warmup"
)

// WaitService waits for tasks.
type WaitService struct{ *session }

// WaitOptions says how long, and for how many of its tasks, a wait lasts.
type WaitOptions struct {
	Any      bool
	FailFast bool
	// Progress, if set, is shown the tasks at the start, and then a few times a second.
	Progress func([]*Task)
	// Asking, if set, is shown each task that waits for an approval, every few seconds.
	Asking func(*Task)
}

// Waited is the end of a wait.
type Waited struct {
	Tasks    []*Task
	Decisive *Task // the one whose exit code is the wait's, or nil if all completed
}

// ExitCode is the exit code of wait.
func (w *Waited) ExitCode() int {
	if w.Decisive == nil {
		return 0
	}
	return w.Decisive.Result.WaitCode()
}

// WithTimeout bounds a wait by d, unless that is units.Unset.
func WithTimeout(ctx context.Context, d units.Duration) (context.Context, context.CancelFunc) {
	if d == units.Unset {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(d), fault.Errorf(fault.Timeout, "timed out after %s", d))
}

// ToAwait returns what a wait covers: the selected tasks or, given none, the outstanding ones.
func (s SelectService) ToAwait(selection Selection) ([]*Task, error) {
	if selection.IsBlank() || selection.IsSet() {
		refusal := s.root.Ownership().Check()
		if foreign := taskfs.AsForeign(refusal); foreign != nil && foreign.Unindexed { // finding none would pass for success
			return nil, refusal
		}
	}
	if selection.IsBlank() {
		return s.outstanding()
	}
	tasks, err := s.ToChange(selection)
	if selection.IsSet() {
		tasks = latestRuns(tasks)
	}
	return tasks, err
}

// outstanding returns, oldest first, what a wait with no ids covers.
func (s SelectService) outstanding() (tasks []*Task, err error) {
	f := s.engine.Finder()
	var refs []taskfs.Ref
	if id := s.enclosing(); id != "" {
		refs = f.Children(s.key(id))
	} else {
		refs = taskfs.InOrder(f.ActiveOf(s.ownerName()), slices.Collect(f.Oldest(taskfs.UnseenOf(s.ownerName()))))
	}
	for _, ref := range refs {
		// Passing over an unreadable task could turn its failure into success.
		if record, err := s.root.Load(ref.Key); err != nil && !errors.Is(err, taskfs.ErrNoTask) {
			return nil, err
		} else if err == nil && (record.Status.Active() || record.Unseen()) {
			tasks = append(tasks, s.asRecorded(record))
		}
	}
	return tasks, f.Err()
}

// Wait waits for the tasks to finish, and acknowledges their outcomes.
func (s WaitService) Wait(ctx context.Context, tasks []*Task, options WaitOptions) (*Waited, error) {
	warmup.Result()
	defer s.Pin(tasks...)()
	waited := &Waited{Tasks: append([]*Task{}, tasks...)}
	if err := s.checkDeadlock(tasks, options.Any); err != nil {
		return nil, err
	}
	if err := s.await(ctx, waited, options); err != nil {
		return nil, err
	}
	switch {
	case waited.Decisive == nil:
		if i := slices.IndexFunc(waited.Tasks, func(t *Task) bool { return t.Status != task.Completed }); i >= 0 {
			waited.Decisive = waited.Tasks[i]
		}
	case options.Any:
		waited.Tasks = []*Task{waited.Decisive}
	default:
		if err := s.failFast(ctx, waited, options); err != nil {
			return nil, err
		}
	}
	s.acknowledgeSeen(waited.Tasks)
	return waited, nil
}

// checkDeadlock refuses a wait that could never end.
func (s WaitService) checkDeadlock(tasks []*Task, anyWillDo bool) error {
	var records []*task.Record
	queued := false
	for _, t := range tasks {
		records = append(records, t.record)
		queued = queued || t.Status == task.Queued
	}
	if queued {
		if err := s.engine.Contexts.CheckStranded(s.engine.Finder(), records, anyWillDo); err != nil {
			return err
		}
	}
	if s.enclosing() == "" {
		return nil
	}
	explainer, err := s.engine.WaitExplainer()
	if err != nil {
		return nil //nolint:nilerr // nothing starts until the settings can be read, and then this is asked again
	}
	return explainer.CheckDeadlock(s.key(s.enclosing()), records, anyWillDo)
}

// recheckDeadlock is for a wait under way, which an edit, a smaller queue or a heavy
// newcomer can make hopeless. The tasks must be fresh.
func (s WaitService) recheckDeadlock(w *taskfs.Watcher, tasks []*Task, anyWillDo bool) error {
	if !slices.ContainsFunc(tasks, func(t *Task) bool { return t.Status == task.Queued && w.MayHaveChanged(t.key) }) {
		return nil
	}
	return s.checkDeadlock(tasks, anyWillDo)
}

// await keeps waited.Tasks up to date until all have finished, or one is decisive.
func (s WaitService) await(ctx context.Context, waited *Waited, options WaitOptions) error {
	eager := options.Any || options.FailFast
	var shown time.Time
	return s.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		if options.Progress != nil && time.Since(shown) >= progressInterval/2 {
			w.SweepEvery(progressInterval)
			options.Progress(s.refreshStarted(w, waited.Tasks))
			shown = time.Now()
		}
		if options.Asking != nil {
			s.showAsking(w, waited.Tasks, options.Asking)
		}
		done = true
		// If only the last to finish matters, watch one at a time, the likeliest first.
		for i, t := range slices.Backward(waited.Tasks) {
			if !eager || w.MayHaveChanged(t.key) {
				if err := s.reread(w, waited.Tasks, i); err != nil {
					return false, err
				}
				t = waited.Tasks[i]
			}
			done = done && t.Result != nil
			if t.Result == nil && !eager {
				w.Outcome(t.key)
				return false, s.recheckDeadlock(w, waited.Tasks[i:i+1], false)
			}
		}
		if done || firstDecisive(waited.Tasks, options) != nil {
			return true, s.decide(w, waited, options)
		}
		watchActive(w, waited.Tasks)
		return false, s.recheckDeadlock(w, waited.Tasks, options.Any)
	})
}

// decide picks the decisive task, if any. The wait may have heard of a later one first, such as a
// dependent that was settled along with it.
func (s WaitService) decide(w *taskfs.Watcher, waited *Waited, options WaitOptions) error {
	for i := range waited.Tasks {
		if err := s.reread(w, waited.Tasks, i); err != nil {
			return err
		}
	}
	waited.Decisive = firstDecisive(waited.Tasks, options)
	return nil
}

// reread brings tasks[i] up to date, unless it had finished. If it now has, the watcher forgets it.
func (s WaitService) reread(w *taskfs.Watcher, tasks []*Task, i int) error {
	if tasks[i].Result != nil {
		return nil
	}
	fresh, err := s.observeAgain(tasks[i].ref())
	if err != nil {
		return err
	}
	tasks[i] = fresh
	if fresh.Result != nil {
		w.Forget(fresh.key)
	}
	return nil
}

func watchActive(w *taskfs.Watcher, tasks []*Task) {
	for _, t := range tasks {
		if t.Result == nil && w.MayHaveChanged(t.key) {
			w.Outcome(t.key)
		}
	}
}

const progressInterval = 500 * time.Millisecond

// refreshStarted brings tasks up to date. It reads no record that the index still calls queued, so
// that showing the progress of a long batch does not slow it.
func (s WaitService) refreshStarted(w *taskfs.Watcher, tasks []*Task) []*Task {
	queued := map[task.Key]bool{}
	for ref := range s.root.View().Oldest(taskfs.WithStatus(s.ownerName(), task.Queued)) {
		queued[ref.Key] = true
	}
	for i, t := range tasks {
		if t.Status != task.Queued || !queued[t.key] {
			_ = s.reread(w, tasks, i) // an error is the wait's to report
		}
	}
	if len(tasks) == 1 && tasks[0].Status == task.Queued {
		s.addDetails(tasks)
	}
	return tasks
}

// firstDecisive is the earliest task to have ended the wait, if any has.
func firstDecisive(tasks []*Task, options WaitOptions) (first *Task) {
	for _, t := range tasks {
		decisive := t.Result != nil && (options.Any || options.FailFast && t.Status != task.Completed)
		if decisive && (first == nil || t.endedBefore(first)) {
			first = t
		}
	}
	return first
}

// endedBefore puts a task before a dependent that was settled along with it.
func (t *Task) endedBefore(other *Task) bool {
	if t.FinishedAt.Equal(other.FinishedAt) {
		return other.isConsequence() && !t.isConsequence()
	}
	return t.FinishedAt.Before(other.FinishedAt)
}
