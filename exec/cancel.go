package exec

import (
	"cmp"
	"context"
	"errors"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// CancelOptions qualifies a request to stop.
type CancelOptions struct {
	Grace    units.Duration // units.Unset leaves it to each task
	NoWait   bool
	IfActive bool // a finished task is no error
	DryRun   bool
}

// Cancellation is what a request to stop did. Only a dry run has dry_run, so that the document
// of a real one is byte for byte that of the first release.
type Cancellation struct {
	ID                 string              `json:"task_id,omitempty"`
	Cancelled          bool                `json:"cancelled"`
	CancelledIDs       []string            `json:"cancelled_ids"`
	CancelledCount     int                 `json:"cancelled_count"`
	Replayed           bool                `json:"replayed"`
	DryRun             bool                `json:"dry_run,omitempty"` // the ids are those that would be stopped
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

func (c *Cancellation) warn(id string, failure error) {
	c.PersistenceWarning = cmp.Or(c.PersistenceWarning, &PersistenceWarning{})
	c.PersistenceWarning.FailedCount++
	c.PersistenceWarning.Failures = append(c.PersistenceWarning.Failures, StorageFailure{id, failure.Error()})
}

// Cancel stops the selected tasks and their descendants, in one decision, so that none of
// them takes the slot of another. If some cannot be stopped, the others still are, and both
// the Cancellation and the errors come back.
func (m *Manager) Cancel(ctx context.Context, selection Selection, options CancelOptions) (*Cancellation, error) {
	if err := selection.Check(); err != nil {
		return &Cancellation{}, err
	}
	if !selection.IsSet() {
		return m.cancelNamed(ctx, selection.Refs, options)
	}
	match, err := m.prepare(selection.Selector)
	if err != nil {
		return &Cancellation{}, err
	}
	return m.cancel(ctx, task.OriginTargeted, options, m.activeIn(match))
}

func (m *Manager) cancelNamed(ctx context.Context, refs []string, options CancelOptions) (*Cancellation, error) {
	var refusals []error
	var firstID string
	cancellation, err := m.cancel(ctx, task.OriginTargeted, options, func(f engine.Finder) (named []taskfs.Ref) {
		refusals = nil // this may be a second try
		for _, ref := range refs {
			record, err := f.Resolve(m.Owner(), ref)
			if err != nil {
				refusals = append(refusals, err)
				continue
			}
			if len(named) == 0 {
				firstID = record.ID
			}
			named = append(named, taskfs.RefOf(record))
			if old := f.BeingReplacedBy(record); old != nil && ref == record.Name { // the name's processes are still its
				named = append(named, taskfs.RefOf(old))
			}
			if !options.IfActive && !f.CanStop(record) {
				refusals = append(refusals, fault.Refusedf("task %s has already finished (%s)", record.ID, m.engine.Inspector.FinalStatus(record)).
					Hintf("--if-active makes that no error"))
			}
		}
		return named
	})
	cancellation.ID = firstID
	return cancellation, errors.Join(append(refusals, err)...)
}

// CancelAll stops the owner's active tasks or, inside a task, that task's descendants: those
// of them that the selector describes.
func (m *Manager) CancelAll(ctx context.Context, selector Selector, options CancelOptions) (*Cancellation, error) {
	match, err := m.prepare(selector)
	if err != nil {
		return &Cancellation{}, err
	}
	choose := m.activeIn(match)
	if id := m.enclosing(); id != "" {
		choose = below(m.key(id), choose)
	}
	return m.cancel(ctx, task.OriginSession, options, choose)
}

// previewCancel lists the tasks that cancel would stop.
func (s *session) previewCancel(choose engine.Choice) (*Cancellation, error) {
	f := s.engine.Finder()
	preview := &Cancellation{CancelledIDs: []string{}, DryRun: true}
	for target := range f.StopTargets(choose(f), task.Stop{}) {
		preview.CancelledIDs = append(preview.CancelledIDs, target.Record.ID)
		preview.CancelledCount++
	}
	return preview, f.Err()
}

// cancel stops what choose picks, and waits until it is gone.
func (s *session) cancel(ctx context.Context, origin task.Origin, options CancelOptions, choose engine.Choice) (*Cancellation, error) {
	if options.DryRun {
		return s.previewCancel(choose)
	}
	stopping, missed := s.engine.Stop(s.stopOrder(origin, options.Grace), choose)

	count := len(stopping.Tasks)
	result := &Cancellation{CancelledIDs: []string{}, CancelledCount: count, Cancelled: count > 0, Replayed: count > 0}
	stuck := stopping.Unstored != nil && s.root.TxLock().Stuck() != nil
	var waitErr error
	for _, t := range stopping.Tasks {
		result.CancelledIDs = append(result.CancelledIDs, t.ID)
		result.Replayed = result.Replayed && !t.First
		var unstored error
		// A caller that is being stopped itself would wait for its own end.
		if !options.NoWait && t.Active && t.ID != s.enclosing() && waitErr == nil {
			unstored, waitErr = s.awaitStop(ctx, t.Ref, stuck)
		}
		if failure := cmp.Or(stopping.Unstored, unstored); failure != nil {
			result.warn(t.ID, failure)
		}
	}
	return result, errors.Join(missed, waitErr)
}

// awaitStop waits until a task's processes are gone. unstored says why its outcome is not
// on the disk, if so. While the lock is stuck, the outcome is not waited for.
func (s *session) awaitStop(ctx context.Context, ref taskfs.Ref, stuck bool) (unstored, err error) {
	key := ref.Key
	err = s.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		t, err := s.observeAgain(ref)
		switch {
		case errors.Is(err, taskfs.ErrNoTask):
			return true, nil
		case err != nil:
			return false, err
		case !t.Status.Active():
			unstored = t.unstored
			return true, nil
		case t.outOfReach:
			return true, fault.Refusedf("task %s is to stop, but its processes cannot be ended from this sandbox", t.ID).
				Hintf("any tasks command outside the sandbox ends them")
		case s.engine.Inspector.EndedUnrecorded(key):
			unstored = errors.New("the outcome could not be stored")
			return true, nil
		}
		if stuck {
			w.Activity(key)
			return s.root.Dir(key).Runtime().MarkedNoCommand(), nil
		}
		w.Outcome(key)
		return false, nil
	})
	return unstored, err
}
