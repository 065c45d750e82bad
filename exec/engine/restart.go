package engine

import (
	"errors"
	"fmt"
	"slices"

	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// A restart is one transaction, even of a running task: that is told to stop, and its successor
// is queued behind it as a dependent. So the environment is never let go of, the name always has
// an active task, and a caller who is killed half way leaves nothing half done.

// Restart is a task as the caller saw it, and the request that runs it again.
type Restart struct {
	Old     *task.Record
	Request *request.Request
}

// RestartOrder says what to do with the tasks of a Restart call.
type RestartOrder struct {
	Stop         StopOrder // for the running ones
	ServicesOnly bool      // the other running ones are refused
	OfSet        bool      // pass over those that cannot be restarted as they stand
	Once         bool      // pass over those that have been restarted
	DryRun       bool
}

func (o RestartOrder) mayStop(record *task.Record) bool {
	return record.IsService() || !o.ServicesOnly
}

// errDryRun takes back a transaction that was only tried.
var errDryRun = errors.New("dry run")

// Restart runs tasks again, as new ones. One that is refused does not keep the others from it:
// its error is among the submission's Refusals.
func (e *Engine) Restart(caller Caller, restarts []Restart, order RestartOrder, intent Intent) (*Submission, error) {
	a, err := e.newAdmitter(caller, intent)
	if err != nil {
		return nil, err
	}
	r := &restarter{admitter: a, order: order, alone: len(restarts) == 1, successors: map[string]*task.Record{}}
	r.prepareEach(restarts)
	if len(r.restarts) == 0 {
		return &a.submission, nil
	}
	submission, err := a.transact(r.restartAll)
	if errors.Is(err, errDryRun) {
		return &a.submission, nil
	}
	return submission, err
}

// restarter is the transaction of one Restart.
type restarter struct {
	*admitter
	order      RestartOrder
	alone      bool
	restarts   []Restart
	ending     map[task.Key]bool       // the tasks that it may stop, with their descendants
	successors map[string]*task.Record // by the id of the task that each restarts
}

func (r *restarter) prepareEach(restarts []Restart) {
	for _, restart := range restarts {
		if err := r.preparer.Prepare(restart.Request); err != nil {
			r.refuse(restart.Old, err)
			continue
		}
		restart.Request.Input = nil // it is shared with the old task, and not copied
		r.restarts = append(r.restarts, restart)
	}
}

func (r *restarter) refuse(old *task.Record, err error) {
	if !r.alone || r.order.OfSet {
		err = fmt.Errorf("cannot restart %s: %w", old.ID, err)
	}
	r.submission.Refusals = append(r.submission.Refusals, err)
}

func (r *restarter) restartAll() error {
	r.findEnding()
	for _, restart := range newestOfEachNameFirst(r.restarts) {
		err := r.restart(restart)
		if err != nil && fault.CodeOf(err) == fault.Storage {
			return err
		}
		if err != nil {
			r.refuse(restart.Old, err)
		}
	}
	if err := r.keepOrder(); err != nil {
		return err
	}
	if !r.order.DryRun {
		return r.stop(r.order.Stop, r.submission.Stopped...)
	}
	if err := r.dispatchAndCheck(); err != nil { // some refusals depend on who would start
		return err
	}
	return errDryRun
}

func (r *restarter) findEnding() {
	r.ending = map[task.Key]bool{}
	for _, restart := range r.restarts {
		if !r.order.mayStop(restart.Old) || restart.Old.Status != task.Running {
			continue
		}
		r.ending[restart.Old.Key()] = true
		for _, descendant := range r.Find.Descendants(restart.Old.Key()) {
			r.ending[descendant.Key()] = true
		}
	}
}

// newestOfEachNameFirst moves to the end each task that shares its name with a newer one, since
// only the first of a name can be restarted.
func newestOfEachNameFirst(restarts []Restart) []Restart {
	newest := map[string]int64{}
	for _, restart := range restarts {
		newest[restart.Old.Name] = max(newest[restart.Old.Name], restart.Old.Seq)
	}
	var first, last []Restart
	for _, restart := range restarts {
		if old := restart.Old; old.Name == "" || old.Seq == newest[old.Name] {
			first = append(first, restart)
		} else {
			last = append(last, restart)
		}
	}
	return append(first, last...)
}

// restart judges a task as it is now, which a racing caller may have changed.
func (r *restarter) restart(restart Restart) error {
	old, err := r.Load(restart.Old.Key())
	switch {
	case errors.Is(err, taskfs.ErrNoTask), err == nil && old.Seq != restart.Old.Seq:
		return r.unlessOfSet(fault.Errorf(fault.Unknown, "task %s has been removed", restart.Old.ID))
	case err != nil:
		return err
	case r.order.Once && old.RestartedAs != "":
		return nil
	}
	existing, err := r.findAnswer(restart, old)
	if err != nil {
		return r.unlessOfSet(err)
	}
	if existing == nil {
		return r.succeed(old, restart.Request)
	}
	answered := slices.ContainsFunc(r.submission.Admissions, func(a Admission) bool { return a.Record == existing })
	if !r.order.OfSet && !answered {
		r.enlist(restart.Request, Admission{Record: existing, Replayed: true, Restarts: old})
	}
	return nil
}

func (r *restarter) unlessOfSet(err error) error {
	if r.order.OfSet && fault.CodeOf(err) != fault.Storage {
		return nil
	}
	return err
}

// findAnswer returns the task that makes a new one needless, or nil.
func (r *restarter) findAnswer(restart Restart, old *task.Record) (*task.Record, error) {
	if first, err := r.findByID(restart.Request); first != nil || err != nil {
		return first, err
	}
	switch {
	case restart.Old.Status.Active() && !r.order.mayStop(restart.Old):
		return nil, errNeedsForce(restart.Old)
	case restart.Old.Status == task.Queued, old.Status == task.Queued: // its first run is still to come
		return old, nil
	}
	if restart.Old.Status.Active() { // another caller may have restarted it since
		successor, err := r.Find.Successor(old)
		r.engine.Warn(err)
		if successor != nil && successor.Status.Active() {
			return successor, nil
		}
	}
	holder, err := r.findByName(restart.Request, old.Key())
	if holder != nil && old.RestartedAs == "" && holder.Seq > old.Seq { // it has been run again by hand
		old.SetSuccessor(holder)
		r.Save(old)
	}
	return holder, err
}

func errNeedsForce(record *task.Record) error {
	if record.Status == task.Queued {
		return ErrStillActive(record)
	}
	return fault.Refusedf("task %s is still running", record.ID).Hintf("stop it and start it again with: tasks restart -f %s", record.ID)
}
