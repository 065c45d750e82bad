package exec

import (
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// supervisorPatience is how long a supervisor that is late gets for each step.
const supervisorPatience = time.Second

// enforceDeadline ends a task that is past its deadline, or a stop, and its grace. Its
// supervisor may only be late, so each harsher step waits for the one before to work.
func (m *Manager) enforceDeadline(key task.Key) {
	record := m.overdue(key)
	if record == nil {
		return
	}
	supervisor := m.findSupervisor(record)
	_ = proc.Signal(supervisor, unix.SIGCONT)
	m.root.Dir(key).Runtime().Notify(ipc.Notification{})
	if m.resolves(key) || !m.root.Writable() {
		return
	}
	m.warn(m.transactEnding(func(c *change) error {
		record, err := c.Load(key)
		if err != nil || record.Status != task.Running || record.Run.Deadline == 0 || record.Run.Deadline > c.now.Uptime {
			return err
		}
		_, err = c.stop([]*task.Record{record}, stopOrder{task.NewStop(task.OriginDeadline, task.BySystem, c.now.Time), units.Unset})
		return err
	}))
	if !m.here.Covers(record.Run.Space) || !m.family(record).Kill(m.here, killPatience) || m.resolves(key) {
		return
	}
	_ = proc.Signal(supervisor, unix.SIGKILL)
	if m.resolves(key) && m.lost(key) {
		m.warn(m.recoverLost(key))
	}
}

// findSupervisor returns the zero Process if it cannot be seen from here. One that froze
// before it had stored its pid is known by the lock that it holds.
func (m *Manager) findSupervisor(record *task.Record) task.Process {
	if record.Run.Supervisor.PID == 0 {
		return proc.MarkedHolder(m.root.Dir(record.Key()).Path(), mark(m.root.Tag(), helperMark))
	}
	supervisor, _ := proc.Locate(task.Binding{Process: record.Run.Supervisor, Space: record.Run.Space})
	return supervisor
}

// overdue returns a task's record if the task should be gone, and has a supervisor.
func (m *Manager) overdue(key task.Key) *task.Record {
	record, err := m.root.Load(key)
	if err != nil || record.Status != task.Running || record.Overdue() == 0 || record.Overdue() > proc.Now().Uptime || m.lost(key) {
		return nil
	}
	if _, _, ended := m.root.Dir(key).Runtime().MarkedExit(); ended {
		return nil
	}
	return record
}

func (m *Manager) resolves(key task.Key) bool {
	return soon(supervisorPatience, func() bool { return m.overdue(key) == nil })
}
