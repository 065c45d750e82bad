package exec

import (
	"errors"
	"fmt"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// observe returns a task as it is, which may be ahead of its record: a loss or a stop is
// stored on the way if it can be, and shown as fact if it cannot.
func (m *Manager) observe(key task.Key) (*Task, error) {
	record, err := m.root.Load(key)
	if err != nil {
		return nil, unknownIfGone(key, err)
	}
	if m.behind(record) {
		unstored := m.catchUp(record)
		if record, err = m.root.Load(key); err != nil {
			return nil, unknownIfGone(key, err)
		}
		if !errors.Is(unstored, errUndying) && m.behind(record) && m.unchanged(record) {
			return m.presume(record, unstored), nil
		}
	}
	if record.Status.Active() {
		return m.describe(record, nil), nil
	}
	result, err := m.root.Dir(key).Result()
	if err == nil && result == nil {
		if _, err = m.root.Load(key); err == nil {
			err = fault.Errorf(fault.Storage, "the result of task %s is missing", record.ID).Hintf("try: tasks doctor")
		}
	}
	if err != nil {
		return nil, unknownIfGone(key, err)
	}
	return m.describe(record, result), nil
}

// behind reports whether more has happened to a task than its record says.
func (m *Manager) behind(record *task.Record) bool {
	if record.Status == task.Running {
		_, _, ended := m.root.Dir(record.Key()).Runtime().MarkedExit()
		return ended || m.lost(record.Key())
	}
	return record.Status == task.Queued && record.Stop != nil
}

// unchanged rules out that a supervisor settled the task, and left, since it was read.
func (m *Manager) unchanged(record *task.Record) bool {
	again, err := m.root.Load(record.Key())
	return err == nil && again.Status == record.Status && (record.Run == nil || again.Run.Token == record.Run.Token)
}

func (m *Manager) catchUp(record *task.Record) error {
	if record.Status == task.Running {
		return m.recoverLost(record.Key())
	}
	return m.transactEnding(func(c *change) error {
		record, err := c.Load(record.Key())
		if err == nil && record.Status == task.Queued {
			_, err = c.dropIfMoot(record)
		}
		return err
	})
}

// presume shows what the transaction that could not be made would have stored.
func (m *Manager) presume(record *task.Record, cause error) *Task {
	if record.Status == task.Running && m.neverStarted(record) {
		record.Requeue()
		return m.describe(record, nil)
	}
	end, at := task.Ending{}, proc.Now().Time
	if record.Status == task.Running {
		end, at = m.lostEnding(record, at)
	}
	output, answer, err := m.root.Dir(record.Key()).Logs()
	if err != nil {
		m.warn(err)
		output, answer = &tasklog.Log{}, &tasklog.Log{}
	}
	t := m.describe(record, m.conclude(record, end, at, output, answer))
	t.unstored = errors.New("the outcome is not stored yet")
	if cause != nil {
		t.unstored = fmt.Errorf("%w: %w", t.unstored, cause)
	}
	return t
}

// Status returns the task that ref names.
func (m *Manager) Status(ref string) (*Task, error) {
	key, err := m.Resolve(ref)
	if err != nil {
		return nil, err
	}
	return m.status(key)
}

// status is observe, with the details that only someone reading the task cares for.
func (m *Manager) status(key task.Key) (*Task, error) {
	t, err := m.observe(key)
	if err != nil {
		return nil, err
	}
	tasks := []*Task{t}
	m.Detail(tasks)
	return tasks[0], nil
}

// startPatience is how long a task that has only just started gets to name its pids.
const startPatience = 2 * time.Second

// Detail fills in why queued tasks wait, and refreshes those that have just started.
func (m *Manager) Detail(tasks []*Task) {
	starting := func(t *Task) bool {
		return t.Status == task.Running && t.PID == 0 && t.WaitingFor == "" && time.Since(t.StartedAt).Abs() < startPatience
	}
	var o *outlook
	for i, t := range tasks {
		if starting(t) {
			m.root.Dir(t.key()).Runtime().Notify(ipc.Notification{}) // a supervisor holds them back, in case the command is quick
			soon(startPatience, func() bool {
				if fresh, err := m.observe(t.key()); err == nil {
					t, tasks[i] = fresh, fresh
				}
				return !starting(t)
			})
		}
		if t.Status != task.Queued {
			continue
		}
		if o == nil {
			var err error
			if o, err = m.outlook(m.root.View(), m.root.Load, nil); err != nil {
				t.WaitingFor = "a readable configuration: " + err.Error()
				continue
			}
		}
		t.WaitingFor = o.explain(t.record)
	}
}
