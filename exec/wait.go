package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// WaitOptions says how long, and for how many of its tasks, a wait lasts.
type WaitOptions struct {
	Any      bool
	FailFast bool
	// Progress, if set, is shown the tasks at the start, and then a few times a second.
	Progress func([]*Task)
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

// watch calls look until it is done: at once, then after each change to what it has
// asked the watcher to watch.
func (m *Manager) watch(ctx context.Context, look func(*taskfs.Watcher) (done bool, err error)) error {
	watcher := m.root.NewWatcher()
	defer watcher.Close()
	for {
		if done, err := look(watcher); done || err != nil {
			return err
		}
		sweep, err := watcher.Next(ctx)
		if err != nil {
			return err
		} else if sweep {
			m.Reconcile()
		}
	}
}

// Named returns the tasks that refs name, each once.
func (m *Manager) Named(refs []string) (tasks []*Task, err error) {
	view, seen := m.root.View(), map[task.Key]bool{}
	for _, ref := range refs {
		record, err := m.resolve(view, m.root.Load, ref)
		if err != nil {
			return nil, err
		}
		if !seen[record.Key()] {
			seen[record.Key()], tasks = true, append(tasks, m.describe(record, nil))
		}
	}
	return tasks, nil
}

// Outstanding returns, oldest first, what a wait with no ids covers.
func (m *Manager) Outstanding() (tasks []*Task, err error) {
	view := m.root.View()
	var refs []taskfs.Ref
	if id := m.enclosing(); id != "" {
		refs = children(view, m.root.Load, m.key(id))
	} else {
		refs = taskfs.InOrder(activeOf(view, m.ownerName()), slices.Collect(view.Oldest(taskfs.UnseenOf(m.ownerName()))))
	}
	for _, ref := range refs {
		// Passing over an unreadable task could turn its failure into success.
		if record, err := m.root.Load(ref.Key); err != nil && !errors.Is(err, taskfs.ErrNoTask) {
			return nil, err
		} else if err == nil && (record.Status.Active() || record.Unseen()) {
			tasks = append(tasks, m.describe(record, nil))
		}
	}
	return tasks, view.Err()
}

// Wait waits for the tasks to finish, and notes that they have been seen.
func (m *Manager) Wait(ctx context.Context, tasks []*Task, options WaitOptions) (*Waited, error) {
	waited := &Waited{Tasks: append([]*Task{}, tasks...)}
	if err := m.checkDeadlocks(tasks, options.Any); err != nil {
		return nil, err
	}
	if err := m.await(ctx, waited, options); err != nil {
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
		// The failure is known by now, so the timeout no longer applies.
		ctx, rest := context.WithoutCancel(ctx), &Waited{Tasks: waited.Tasks}
		_, err := m.cancelTasks(ctx, task.OriginTargeted, CancelOptions{Grace: units.Unset, NoWait: true}, waited.Tasks)
		if err = cmp.Or(err, m.await(ctx, rest, WaitOptions{Progress: options.Progress})); err != nil {
			return nil, err
		}
	}
	m.warnUnlessReadOnly(m.raiseNotice(waited.Tasks, task.Seen))
	return waited, nil
}

func (m *Manager) checkDeadlocks(tasks []*Task, anyWillDo bool) error {
	records := make([]*task.Record, len(tasks))
	for i, t := range tasks {
		records[i] = t.record
	}
	return m.checkDeadlock(m.root.View(), m.root.Load, nil, records, anyWillDo)
}

// recheckDeadlocks is for a wait under way, which an edit, a smaller queue or a heavy
// newcomer can make hopeless. The tasks must be fresh.
func (m *Manager) recheckDeadlocks(w *taskfs.Watcher, tasks []*Task, anyWillDo bool) error {
	if !slices.ContainsFunc(tasks, func(t *Task) bool { return t.Status == task.Queued && w.MayHaveChanged(t.key()) }) {
		return nil
	}
	return m.checkDeadlocks(tasks, anyWillDo)
}

// await keeps waited.Tasks up to date until all have finished, or one is decisive.
func (m *Manager) await(ctx context.Context, waited *Waited, options WaitOptions) error {
	eager := options.Any || options.FailFast
	var shown time.Time
	return m.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		if options.Progress != nil && time.Since(shown) >= progressInterval/2 {
			w.SweepEvery(progressInterval)
			options.Progress(m.survey(w, waited.Tasks))
			shown = time.Now()
		}
		done = true
		// If only the last to finish matters, watch one at a time, the likeliest first.
		for i, t := range slices.Backward(waited.Tasks) {
			if t.Result == nil && (!eager || w.MayHaveChanged(t.key())) {
				if t, err = m.observe(t.key()); err != nil {
					return false, err
				}
				waited.Tasks[i] = t
				if t.Result != nil {
					w.Forget(t.key())
				}
			}
			done = done && t.Result != nil
			if t.Result == nil && !eager {
				w.Outcome(t.key())
				return false, m.recheckDeadlocks(w, waited.Tasks[i:i+1], false)
			}
		}
		if waited.Decisive = firstDecisive(waited.Tasks, options); done || waited.Decisive != nil {
			return true, nil
		}
		watchActive(w, waited.Tasks)
		return false, m.recheckDeadlocks(w, waited.Tasks, options.Any)
	})
}

func watchActive(w *taskfs.Watcher, tasks []*Task) {
	for _, t := range tasks {
		if t.Result == nil && w.MayHaveChanged(t.key()) {
			w.Outcome(t.key())
		}
	}
}

const progressInterval = 500 * time.Millisecond

// survey brings tasks up to date. It reads no record that the index still calls queued, so
// that showing the progress of a long batch does not slow it.
func (m *Manager) survey(w *taskfs.Watcher, tasks []*Task) []*Task {
	queued := map[task.Key]bool{}
	for ref := range m.root.View().Oldest(taskfs.WithStatus(m.ownerName(), task.Queued)) {
		queued[ref.Key] = true
	}
	for i, t := range tasks {
		if t.Result != nil || t.Status == task.Queued && queued[t.key()] {
			continue
		}
		if fresh, err := m.observe(t.key()); err == nil { // an error is the wait's to report
			if tasks[i] = fresh; fresh.Result != nil {
				w.Forget(t.key())
			}
		}
	}
	if len(tasks) == 1 && tasks[0].Status == task.Queued {
		m.Detail(tasks)
	}
	return tasks
}

// firstDecisive is the earliest task to have ended the wait, if any has.
func firstDecisive(tasks []*Task, options WaitOptions) (first *Task) {
	for _, t := range tasks {
		decisive := t.Result != nil && (options.Any || options.FailFast && t.Status != task.Completed)
		if decisive && (first == nil || t.FinishedAt.Before(first.FinishedAt)) {
			first = t
		}
	}
	return first
}

// noticeBatch bounds how long one transaction holds the lock.
const noticeBatch = 1000

func (m *Manager) raiseNotice(tasks []*Task, notice task.Notice) error {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return t.record.Notice >= notice || t.unstored != nil })
	for batch := range slices.Chunk(tasks, noticeBatch) {
		err := m.transact(func(c *change) error {
			for _, t := range batch {
				if record, err := c.Load(t.key()); err == nil && record.Seq == t.record.Seq {
					record.Notice = max(record.Notice, notice)
					c.Save(record)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
