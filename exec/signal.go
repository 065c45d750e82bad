package exec

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/engine"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// signalTimeout is how long the supervisors have to say that they have passed a signal on.
const signalTimeout = 5 * time.Second

// signaller is the steps of Signal.
type signaller struct{ *session }

// Signal has the supervisors of the selected tasks send them a signal, and returns those tasks
// when that is done. If some that are named have no process, the others still get it, and both
// they and the errors come back.
func (m *Manager) Signal(ctx context.Context, selection Selection, sig unix.Signal, dryRun bool) ([]*Task, error) {
	if err := m.root.Ownership().Check(); err != nil {
		return nil, err
	}
	s := signaller{m.session}
	// All are chosen before any is signalled, so a task that takes a freed slot is left alone.
	chosen, failure := s.signallable(selection)
	if dryRun {
		return chosen, failure
	}
	var sent []*Task
	failures := []error{failure}
	for _, t := range chosen {
		if m.root.Dir(t.key).Runtime().Notify(ipc.Notification{Signal: int(sig)}) {
			m.engine.ContinueSupervisor(t.record)
			sent = append(sent, t)
		} else if !selection.IsSet() {
			failures = append(failures, s.errJustEnded(t))
		}
	}
	failures = append(failures, s.awaitSignals(ctx, sent))
	return sent, errors.Join(failures...)
}

// signallable returns those of the selected tasks that have a process to signal.
func (s signaller) signallable(selection Selection) (tasks []*Task, err error) {
	keys, failures := s.signalTargets(selection)
	for _, key := range keys {
		t, err := s.status(key)
		if err == nil {
			err = checkSignallable(t)
		}
		code := fault.CodeOf(err)
		passedOver := selection.IsSet() && (code == fault.Refused || code == fault.Unknown)
		if err == nil {
			tasks = append(tasks, t)
		} else if !passedOver {
			failures = append(failures, err)
		}
	}
	return tasks, errors.Join(failures...)
}

func (s signaller) signalTargets(selection Selection) (keys []task.Key, failures []error) {
	if err := selection.Check(); err != nil {
		return nil, []error{err}
	}
	if !selection.IsSet() {
		return s.resolveEach(selection.Refs)
	}
	match, err := s.prepare(selection.Selector)
	if err != nil {
		return nil, []error{err}
	}
	match.narrow(func(status task.Status) bool { return status == task.Running })
	f := s.engine.Finder()
	for _, record := range s.targets(f, match) {
		keys = append(keys, record.Key())
	}
	return keys, []error{f.Err()}
}

func checkSignallable(t *Task) error {
	if t.Status != task.Running {
		return errNoProcess(t)
	}
	if !t.record.Run.InCommand() {
		return fault.Refusedf("task %s has no process to signal: it waits for %s", t.ID, t.WaitingFor)
	}
	return nil
}

func errNoProcess(t *Task) error {
	return fault.Refusedf("task %s is %s, so it has no process to signal", t.ID, t.Status)
}

// errJustEnded is for a task whose supervisor no longer listens.
func (s signaller) errJustEnded(t *Task) error {
	now, err := s.observeAgain(t.ref())
	if err != nil {
		return err
	}
	return errNoProcess(now)
}

// awaitSignals replaces each task with how it stands once its supervisor has passed the signal on.
func (s signaller) awaitSignals(ctx context.Context, tasks []*Task) error {
	deadline := time.Now().Add(signalTimeout)
	var failures []error
	for i, before := range tasks {
		var failure error
		confirmed := engine.PollUntil(time.Until(deadline), func() bool {
			now, err := s.observeAgain(before.ref())
			if err != nil {
				failure = err
				return true
			}
			tasks[i] = now
			return ctx.Err() != nil || now.Status != task.Running || now.record.Run.Signals > before.record.Run.Signals
		})
		if !confirmed {
			s.engine.Warn(fault.Errorf(fault.Timeout, "the supervisor of task %s has not confirmed the signal", before.ID))
		}
		failures = append(failures, failure)
	}
	return errors.Join(failures...)
}
