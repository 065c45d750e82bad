package exec

import (
	"context"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/engine"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// signalTimeout is how long a supervisor has to say that it has passed a signal on.
const signalTimeout = 5 * time.Second

// Signal has a running task's supervisor send it a signal, and returns when that is done.
func (m *Manager) Signal(ctx context.Context, ref string, sig unix.Signal) (*Task, error) {
	if err := m.root.CheckOwn(); err != nil {
		return nil, err
	}
	t, err := m.Status(ref)
	if err != nil {
		return nil, err
	}
	if t.Status == task.Running && !t.record.Run.InCommand() {
		return nil, fault.Refusedf("task %s has no process to signal: it waits for %s", t.ID, t.WaitingFor)
	}
	key := t.key
	if t.Status != task.Running || !m.root.Dir(key).Runtime().Notify(ipc.Notification{Signal: int(sig)}) {
		if t, err = m.observe(key); err != nil {
			return nil, err
		}
		return nil, fault.Refusedf("task %s is %s, so it has no process to signal", t.ID, t.Status)
	}
	m.engine.ContinueSupervisor(t.record)
	served := t.record.Run.Signals
	done := engine.PollUntil(signalTimeout, func() bool {
		t, err = m.observe(key)
		return err != nil || ctx.Err() != nil || t.Status != task.Running || t.record.Run.Signals > served
	})
	if !done {
		m.engine.Warn(fault.Errorf(fault.Timeout, "the supervisor of task %s has not confirmed the signal", t.ID))
	}
	return t, err
}
