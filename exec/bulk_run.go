package exec

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

const (
	// window is how many tasks may be queued ahead. It bounds memory, and what an interrupt must stop.
	window = 4 * maxLot
	// restFactor keeps looking to a tenth of the time, however many tasks there are.
	restFactor = 9
)

// bulkRun is one loop that admits tasks, follows them, and shows their outcomes.
type bulkRun struct {
	session *session
	options BulkOptions
	group   string // if all of the group's work is this run's to stop
	feeder  *feeder
	tracker *tracker
	outlet  *outlet
	tally   *Tally

	interrupt context.Context
	stopped   bool // by an interrupt or a failure to show
	failing   bool // by FailFast

	changed  chan struct{}
	sweepDue atomic.Bool
}

func (m *Manager) newBulkRun(interrupt context.Context, feeder *feeder, options BulkOptions) *bulkRun {
	m.engine.Contexts.RetireWhen(func() bool { return interrupt.Err() != nil }, 0)
	r := &bulkRun{
		session: m.session, options: options, feeder: feeder, interrupt: interrupt,
		tracker: &tracker{session: m.session, pending: map[taskfs.Ref]*tracked{}},
		tally:   &Tally{Began: time.Now()},
		changed: make(chan struct{}, 1),
	}
	r.outlet = newOutlet(interrupt, m.session, options, r.stop)
	return r
}

func (r *bulkRun) complete() (*Tally, error) {
	ctx, stopWatching := context.WithCancel(context.Background())
	defer stopWatching()
	defer r.outlet.close()
	defer func() { r.tally.Unknown += r.tracker.count() }()
	var watchFailed <-chan error
	var rested <-chan time.Time
	changed, interrupted := r.changed, r.interrupt.Done()
	for !r.feeder.done() || len(r.tracker.pending) > 0 {
		if watchFailed == nil && r.feeder.read > 0 { // only now is there sure to be a root
			watchFailed = r.watch(ctx)
		}
		select {
		case <-interrupted:
			interrupted = nil
			r.stop()
		case next, open := <-r.input():
			r.feeder.take(next, open)
			r.enter(r.feeder.admit())
		case <-changed:
			cost, err := r.look()
			if err != nil {
				return r.tally, err
			}
			changed = nil
			rested = time.After(restFactor * cost)
		case <-rested:
			changed = r.changed
		case err := <-watchFailed:
			return r.tally, err
		}
		r.showProgress()
	}
	r.outlet.flush()
	return r.tally, r.outlet.err
}

// input is nil while the window has no room for a whole lot.
func (r *bulkRun) input() <-chan arrival {
	if len(r.tracker.pending)-r.tally.Running > window-maxLot {
		return nil
	}
	return r.feeder.input()
}

// watch tells the loop of every commit, and of every sweep.
func (r *bulkRun) watch(ctx context.Context) <-chan error {
	failed := make(chan error, 1)
	go func() {
		failed <- r.session.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
			w.Commits()
			w.SweepEvery(progressInterval)
			if w.Sweeping() {
				r.sweepDue.Store(true)
			}
			ipc.Nudge(r.changed)
			return false, nil
		})
	}()
	return failed
}

func (r *bulkRun) enter(admissions []Admission) {
	var awaited []*Task
	for _, admission := range admissions {
		if admission.DoneEarlier() {
			r.tally.Earlier++
			r.outlet.markSeen(admission.Task)
		} else {
			r.tracker.add(admission)
			awaited = append(awaited, admission.Task)
		}
	}
	r.outlet.expect(awaited)
	if len(admissions) > 0 {
		r.options.Admitted(admissions)
		ipc.Nudge(r.changed) // a lot that was all replays has made no commit
	}
}

// look deals with the tasks that have finished. It returns what any look costs, even an idle one.
func (r *bulkRun) look() (cost time.Duration, err error) {
	thorough := r.sweepDue.Swap(false)
	began := time.Now()
	listed := r.tracker.listed()
	cost = time.Since(began)
	found, err := r.tracker.look(listed, thorough)
	if err != nil {
		return 0, err
	}
	if r.options.FailFast && !r.failing {
		r.session.engine.Warn(r.tracker.addCauses(&found)) // the next look meets the error again
	}
	r.tally.Running = len(r.tracker.refs(isRunning))
	for _, gone := range found.removed {
		r.tally.countRemoved(gone)
		r.outlet.skip(gone.position)
	}
	if err := r.failFast(found.finished); err != nil {
		return 0, err
	}
	for _, p := range found.finished {
		r.tally.count(p, r.stoppedByRun(p.Task))
		r.outlet.put(p)
	}
	for _, t := range found.running {
		if t.Approval != nil {
			r.options.Asking(t)
		}
	}
	r.enter(r.feeder.admit()) // what was waiting for room
	if thorough && !r.stopped {
		return cost, r.tracker.checkProgress()
	}
	return cost, nil
}

func (r *bulkRun) showProgress() {
	r.tally.Total = max(r.tally.Total, r.feeder.read)
	r.tally.Open = !r.feeder.ended && r.feeder.read == r.tally.Total
	if r.options.Progress != nil {
		r.options.Progress(r.tally)
	}
}

func (r *bulkRun) stoppedByRun(t *Task) bool {
	return (r.stopped || r.failing) && t.Status == task.Cancelled && t != r.tally.cause
}

// failFast stops the rest at the first failure, which then decides the exit code.
func (r *bulkRun) failFast(finished []placed) error {
	if !r.options.FailFast || r.failing || r.stopped {
		return nil
	}
	var failures []*Task
	for _, p := range finished {
		if p.Status != task.Completed {
			failures = append(failures, p.Task)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	r.failing = true
	r.tally.cause = firstFailure(failures)
	r.abandonInput()
	order := r.session.failFastOrder(r.tally.cause)
	_, err := r.session.engine.Stop(order, activeAmong(r.tracker.refs(func(*tracked) bool { return true })))
	return err
}

// stop cancels what is left of the run, in one transaction. The loop goes on until that has ended.
func (r *bulkRun) stop() {
	if r.stopped {
		return
	}
	r.stopped = true
	r.tally.Interrupted = true
	r.abandonInput()
	r.tracker.dropStrangers()
	s := r.session
	pending := activeAmong(r.tracker.refs(isStoppable))
	rest, selectErr := r.restOfGroup()
	_, stopErr := s.engine.Stop(s.stopOrder(task.OriginProcess, units.Unset), func(f engine.Finder) []taskfs.Ref {
		return append(pending(f), rest(f)...)
	})
	s.engine.Warn(errors.Join(selectErr, stopErr))
	ipc.Nudge(r.changed)
}

func (r *bulkRun) abandonInput() {
	r.tally.inputLeft = r.tally.inputLeft || r.feeder.mayHaveUncounted()
	r.feeder.abandon()
}

// restOfGroup chooses what an earlier run has queued, and this one has yet to come to.
func (r *bulkRun) restOfGroup() (engine.Choice, error) {
	if r.group == "" {
		return activeAmong(nil), nil
	}
	match, err := r.session.prepare(Selector{Active: true, Groups: []string{r.group}})
	if err != nil {
		return activeAmong(nil), err
	}
	return func(f engine.Finder) (members []taskfs.Ref) {
		for _, record := range r.session.targets(f, match) {
			if record.Member != "" {
				members = append(members, taskfs.RefOf(record))
			}
		}
		return members
	}, nil
}
