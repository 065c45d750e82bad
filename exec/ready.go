package exec

import (
	"context"

	"tasks/exec/output"
	"tasks/exec/ready"
	"tasks/taskfs"
	"tasks/taskfs/fault"
)

// Readiness is what shows that a task is up. All that is given must hold. With nothing
// given it is the task's own readiness.
type Readiness struct {
	Output *output.Pattern
	Port   int
}

// Ready waits until a task is ready, and reports false if it ended first. It tells note, once
// each, what may be keeping the task from counting as ready.
func (s WaitService) Ready(ctx context.Context, t *Task, want Readiness, note func(string)) (now *Task, isReady bool, err error) {
	if err := s.checkDeadlock([]*Task{t}, false); err != nil {
		return nil, false, err
	}
	r := &readyWait{
		WaitService: s, want: want, note: note, task: t,
		output: ready.Output{Pattern: want.Output}, port: ready.Port{Number: want.Port}, noted: map[string]bool{},
	}
	look := r.look
	if want == (Readiness{}) {
		look = r.lookOwn
	}
	err = s.watch(ctx, look)
	if fault.CodeOf(err) == fault.Timeout && ready.MayBeBuffering(s.root.Dir(t.key), r.task.record) {
		note("task " + t.ID + " has printed nothing; " + ready.BufferingHint)
	}
	if err != nil {
		return nil, false, err
	}
	now = s.withDetails(r.task)
	if !r.ready { // only then does the caller learn how it ended
		s.acknowledgeSeen([]*Task{now})
	}
	return now, r.ready, nil
}

// readyWait is how far one task has come toward readiness.
type readyWait struct {
	WaitService
	want Readiness
	note func(string)

	task   *Task
	ready  bool
	output ready.Output
	port   ready.Port
	noted  map[string]bool // the holders of the port that have been named
}

func (r *readyWait) look(w *taskfs.Watcher) (done bool, err error) {
	now, err := r.observeAgain(r.task.ref())
	if err != nil {
		return false, err
	}
	r.task = now
	matched, err := r.output.Matches(r.root.Dir(now.key), now.record)
	if err == nil && matched {
		err = r.checkNotReplaced(now.ref())
	}
	if err != nil {
		return false, err
	}
	ended := now.Result != nil
	if matched || ended {
		r.ready = r.portIsOpen() && matched
	}
	switch {
	case r.ready || ended:
		return true, nil
	case !matched:
		w.Activity(now.key)
	default:
		w.Outcome(now.key)
		w.SweepEvery(ready.Interval)
	}
	return false, nil
}

// lookOwn goes by what the task's supervisor has found.
func (r *readyWait) lookOwn(w *taskfs.Watcher) (done bool, err error) {
	now, err := r.observeAgain(r.task.ref())
	if err != nil {
		return false, err
	}
	r.task = now
	r.ready = now.Ready || now.record.CompletedUnchecked()
	if r.ready || now.Result != nil {
		return true, nil
	}
	w.Activity(now.key)
	return false, r.recheckDeadlock(w, []*Task{now}, false)
}

func (r *readyWait) portIsOpen() (open bool) {
	if r.want.Port == 0 {
		return true
	}
	r.task = r.awaitPID(r.task) // the listeners to ignore are stored with it
	switch t := r.task; {
	case t.Result != nil:
		r.port.Ended()
	case t.PID != 0:
		open = r.port.Open(t.record)
	}
	if obstacle := r.port.Obstacle(r.task.record); obstacle != "" && !r.noted[r.port.Holder()] {
		r.noted[r.port.Holder()] = true
		r.note(obstacle)
	}
	return open
}
