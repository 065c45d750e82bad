package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// CancelOptions qualifies a request to stop.
type CancelOptions struct {
	Grace    units.Duration // units.Unset leaves it to each task
	NoWait   bool
	IfActive bool // a finished task is no error
}

// Cancellation is what a request to stop did.
type Cancellation struct {
	ID                 string              `json:"task_id,omitempty"`
	Cancelled          bool                `json:"cancelled"`
	CancelledIDs       []string            `json:"cancelled_ids"`
	CancelledCount     int                 `json:"cancelled_count"`
	Replayed           bool                `json:"replayed"`
	PersistenceWarning *PersistenceWarning `json:"persistence_warning,omitempty"`
}

// PersistenceWarning lists the tasks whose stop or outcome could not be stored.
type PersistenceWarning struct {
	FailedCount int              `json:"failed_count"`
	Failures    []StorageFailure `json:"failures"`
}

// StorageFailure is one of them.
type StorageFailure struct {
	ID    string `json:"task_id"`
	Error string `json:"error"`
}

// Cancel stops the named tasks and their descendants. If some cannot be stopped, the
// others still are, and both the Cancellation and the errors come back.
func (m *Manager) Cancel(ctx context.Context, refs []string, options CancelOptions) (*Cancellation, error) {
	var refusals []error
	var named []*task.Record
	cancellation, err := m.cancel(ctx, task.OriginTargeted, options, func(view *taskfs.View, load loader) []*task.Record {
		refusals, named = nil, nil
		for _, ref := range refs {
			record, err := m.resolve(view, load, ref)
			if err != nil {
				refusals = append(refusals, err)
				continue
			}
			named = append(named, record)
			if !options.IfActive && len(m.reach(view, load, []*task.Record{record}, task.Stop{})) == 0 {
				refusals = append(refusals, fault.Refusedf("task %s has already finished (%s)", record.ID, m.finalStatus(record)).
					Hintf("--if-active makes that no error"))
			}
		}
		return named
	})
	if len(named) > 0 {
		cancellation.ID = named[0].ID
	}
	return cancellation, errors.Join(append(refusals, err)...)
}

// finalStatus is that of a task that has ended, whether or not its record says so yet.
func (m *Manager) finalStatus(record *task.Record) task.Status {
	if !record.Status.Active() {
		return record.Status
	}
	ended := *record
	return m.presume(&ended, nil).Status
}

// CancelAll stops the owner's active tasks or, inside a task, that task's descendants.
func (m *Manager) CancelAll(ctx context.Context, options CancelOptions) (*Cancellation, error) {
	return m.cancel(ctx, task.OriginSession, options, func(view *taskfs.View, load loader) []*task.Record {
		if id := m.enclosing(); id != "" {
			return m.descendants(view, load, m.key(id))
		}
		return m.loadAll(load, activeOf(view, m.ownerName()))
	})
}

// Abandon stops the tasks of a foreground caller that was told to exit, or whose
// output nobody reads any more.
func (m *Manager) Abandon(tasks []*Task) error {
	_, err := m.cancelTasks(context.Background(), task.OriginProcess, CancelOptions{Grace: units.Unset, NoWait: true}, tasks)
	return err
}

func (m *Manager) cancelTasks(ctx context.Context, origin task.Origin, options CancelOptions, tasks []*Task) (*Cancellation, error) {
	return m.cancel(ctx, origin, options, func(_ *taskfs.View, load loader) (targets []*task.Record) {
		for _, t := range tasks {
			if record, err := load(t.key()); err == nil && record.Status.Active() {
				targets = append(targets, record)
			}
		}
		return targets
	})
}

// cancel stops what choose picks, which it may be asked to do more than once.
func (m *Manager) cancel(ctx context.Context, origin task.Origin, options CancelOptions, choose func(*taskfs.View, loader) []*task.Record) (*Cancellation, error) {
	order := stopOrder{task.NewStop(origin, m.requester(), proc.Now().Time), options.Grace}
	order.ByCancel = origin != task.OriginProcess
	var reached []stopping
	unstored := m.transactEnding(func(c *change) (err error) {
		reached, err = c.stop(choose(&c.View, c.Load), order)
		return err
	})
	var missed error
	if unstored != nil {
		view := m.root.View()
		reached, missed = m.stopUnstored(m.reach(view, m.root.Load, choose(view, m.root.Load), order.Stop), order)
	}
	result := &Cancellation{CancelledIDs: []string{}, CancelledCount: len(reached), Cancelled: len(reached) > 0}
	result.Replayed = len(reached) > 0 && !slices.ContainsFunc(reached, func(s stopping) bool { return s.first })
	for _, s := range reached {
		m.thaw(s.record)
	}
	var err error
	for _, s := range reached {
		result.CancelledIDs = append(result.CancelledIDs, s.record.ID)
		failure := unstored
		// A caller that is being stopped itself would wait for its own end.
		if !options.NoWait && s.record.Status.Active() && s.record.ID != m.enclosing() && err == nil {
			failure, err = m.awaitStop(ctx, s.record, unstored)
		}
		if failure != nil {
			result.warn(s.record.ID, failure)
		}
	}
	return result, errors.Join(missed, err)
}

func (c *Cancellation) warn(id string, failure error) {
	c.PersistenceWarning = cmp.Or(c.PersistenceWarning, &PersistenceWarning{})
	c.PersistenceWarning.FailedCount++
	c.PersistenceWarning.Failures = append(c.PersistenceWarning.Failures, StorageFailure{id, failure.Error()})
}

// stopUnstored carries out an order that could not be committed, through notes and
// pokes. It returns the tasks that it got to, and an error for each that goes on regardless.
func (m *Manager) stopUnstored(targets []stopping, order stopOrder) (reached []stopping, missed error) {
	// Every note comes before any poke, so that no queued task takes a freed slot.
	unnoted := make([]error, len(targets))
	for i, s := range targets {
		unnoted[i] = m.root.Dir(s.record.Key()).Runtime().MarkStop(s.stop)
	}
	for i, s := range targets {
		heard := m.root.Dir(s.record.Key()).Runtime().Notify(ipc.Notification{Stop: &s.stop, KillAt: order.killAt(s.record, proc.Now())})
		// On a disk that is only full, a supervisor stops listening once its processes are gone.
		if err := unnoted[i]; err != nil && !heard && (s.record.Status == task.Queued || taskfs.IsReadOnly(err)) {
			missed = errors.Join(missed, fault.Errorf(fault.Storage, "task %s could not be stopped, and is still %s: %w", s.record.ID, s.record.Status, err))
		} else {
			reached = append(reached, s)
		}
	}
	return reached, missed
}

// thaw lets a supervisor that was frozen act on what it has been asked.
func (m *Manager) thaw(record *task.Record) {
	if record.Status == task.Running && record.Run.Space.Is(m.here) {
		_ = proc.Signal(record.Run.Supervisor, unix.SIGCONT)
	}
}

// awaitStop waits until a task's processes are gone. failure says why the request or
// the outcome is not stored, if so.
func (m *Manager) awaitStop(ctx context.Context, record *task.Record, unstored error) (failure, err error) {
	key := record.Key()
	err = m.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		t, err := m.observe(key)
		switch {
		case errors.Is(err, taskfs.ErrNoTask):
			return true, nil
		case err != nil:
			return false, err
		case !t.Status.Active():
			failure = t.unstored
			return true, nil
		case !m.root.Dir(key).Runtime().Notify(ipc.Notification{}) && m.cannotStore(key):
			failure = errors.New("the outcome could not be stored")
			return true, nil
		}
		w.Outcome(key)
		return false, nil
	})
	return cmp.Or(unstored, failure), err
}

// cannotStore tells a supervisor that has stopped listening because it can store
// nothing from one that is just exiting.
func (m *Manager) cannotStore(key task.Key) bool {
	return !soon(supervisorPatience, func() bool { return m.lost(key) })
}
