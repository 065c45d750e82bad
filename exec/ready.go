package exec

import (
	"context"
	"time"

	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// Readiness is what shows that a task is up. All that is given must hold.
type Readiness struct {
	Output *output.Pattern
	Port   int
}

// portInterval paces the one wait for which the system has no notification.
const portInterval = 25 * time.Millisecond

// Ready waits until a task is ready, and reports false if it ended first. It tells note, once
// each, what may be keeping the task from counting as ready.
func (s WaitService) Ready(ctx context.Context, t *Task, want Readiness, note func(string)) (now *Task, ready bool, err error) {
	if err := s.checkDeadlock([]*Task{t}, false); err != nil {
		return nil, false, err
	}
	r := &readyWait{session: s.session, want: want, note: note, task: t, port: portCheck{port: want.Port}}
	err = s.watch(ctx, r.look)
	if fault.CodeOf(err) == fault.Timeout && r.mayBeBuffering() {
		note("task " + t.ID + " has printed nothing; many programs hold their output back without a terminal, so try run --tty")
	}
	if err != nil {
		return nil, false, err
	}
	tasks := []*Task{r.task}
	s.addDetails(tasks)
	if !r.ready { // only then does the caller learn how it ended
		s.engine.WarnUnlessReadOnly(s.acknowledge(tasks, task.Seen))
	}
	return tasks[0], r.ready, nil
}

// readyWait is how far one task has come toward readiness.
type readyWait struct {
	*session
	want Readiness
	note func(string)

	task    *Task
	ready   bool
	matcher *output.Matcher // of the current attempt
	attempt int
	matched bool
	port    portCheck
	noted   string // the last holder of the port that was named
}

func (r *readyWait) look(w *taskfs.Watcher) (done bool, err error) {
	now, err := r.observe(r.task.key)
	if err != nil {
		return false, err
	}
	r.task = now
	matched, err := r.outputMatches()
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
		w.SweepEvery(portInterval)
	}
	return false, nil
}

// outputMatches goes by the current attempt alone. Between two there is none.
func (r *readyWait) outputMatches() (bool, error) {
	t := r.task
	switch {
	case r.want.Output == nil:
		return true, nil
	case t.Status == task.Running && t.record.Run.Phase == task.PhaseBackoff:
		return false, nil
	case r.matcher == nil || r.attempt != t.Attempt:
		r.matcher = output.NewMatcher(r.want.Output)
		r.attempt = t.Attempt
		r.matched = false
	}
	if r.matched {
		return true, nil
	}
	log, err := r.currentLog()
	if err != nil {
		return false, err
	}
	r.matched, err = r.matcher.Match(log, t.Result != nil)
	return r.matched, err
}

// currentLog is the part of the log that the current attempt has written.
func (r *readyWait) currentLog() (*tasklog.Log, error) {
	log, err := r.root.Dir(r.task.key).Output()
	if offsets := r.task.record.RetryOffsets; err == nil && len(offsets) > 0 {
		log.Start = offsets[len(offsets)-1]
	}
	return log, err
}

func (r *readyWait) portIsOpen() (open bool) {
	if r.want.Port == 0 {
		return true
	}
	r.task = r.awaitPID(r.task) // the listeners to ignore are stored with it
	switch t := r.task; {
	case t.Result != nil:
		r.port.ended()
	case t.PID != 0:
		open = r.port.open(t)
	}
	if r.port.holder != "" && r.port.holder != r.noted {
		r.noted = r.port.holder
		r.note(r.port.obstacle(r.task))
	}
	return open
}

// mayBeBuffering reports whether a command without a terminal is running, and has printed nothing.
func (r *readyWait) mayBeBuffering() bool {
	t := r.task
	if t.Status != task.Running || !t.record.Run.InCommand() || t.record.TTY || t.record.Agent != nil {
		return false
	}
	log, err := r.currentLog()
	return err == nil && log.End <= log.Start
}
