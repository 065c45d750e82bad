package exec

import (
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// change is a transaction, with the effects that must wait for its commit.
type change struct {
	*taskfs.Tx
	m   *Manager
	now task.Moment

	// loosened is set by whatever may let a queued task start.
	loosened bool
	// holdBack leaves the starting of tasks to a later transaction.
	holdBack bool
	queues   task.Queues // once read

	launches     []launch
	moreToLaunch bool
	watchChanged bool // a task that waits on a time or a process came or went
	post         *ipc.LauncherFIFO
	hooksDue     bool
}

// launch is a task that needs a supervisor.
type launch struct {
	key  task.Key
	live *ipc.Live
}

// transact runs decide under the lock, starts whatever may then start, commits, and
// only then spawns.
func (m *Manager) transact(decide func(*change) error) error {
	c, err := m.commit(decide)
	if err == nil {
		c.takeEffect()
	}
	return err
}

func (m *Manager) commit(decide func(*change) error) (*change, error) {
	c := &change{m: m}
	return c, m.root.Update(func(tx *taskfs.Tx) (err error) {
		c.Tx, c.now = tx, proc.Now()
		if err := decide(c); err != nil {
			return err
		}
		if err := c.dispatch(); err != nil {
			return err
		}
		if !c.watchChanged {
			return nil
		}
		if c.WakeLaunchers(); c.HasTimers() {
			c.post, err = c.TakeLauncherFIFO(m.launcherName())
		}
		return err
	})
}

// commitEnding is commit for stops and outcomes, which must be stored even if the tasks
// that they make room for cannot be started. decide may run twice.
func (m *Manager) commitEnding(decide func(*change) error) (*change, error) {
	c, err := m.commit(decide)
	if err == nil || len(c.launches) == 0 {
		return c, err
	}
	return m.commit(func(c *change) error {
		c.holdBack = true
		return decide(c)
	})
}

func (m *Manager) transactEnding(decide func(*change) error) error {
	c, err := m.commitEnding(decide)
	if err == nil {
		c.takeEffect()
	}
	return err
}

// takeEffect may fail or be killed at any point: reconciliation finds a task with no
// supervisor, a watch with no sleeper and a hook that has not run.
func (c *change) takeEffect() {
	m := c.m
	for _, l := range c.launches {
		m.warn(m.detach(RoleSupervisor, l.live.Files(), string(l.key)))
		l.live.Close()
	}
	if c.post != nil {
		m.warn(m.detach(RoleSleeper, c.post.Files()))
		c.post.Close()
	}
	if c.hooksDue {
		m.warn(m.detach(RoleHooks, nil))
	}
	if c.moreToLaunch {
		m.warn(m.transact(loosen))
	}
}

// loosen is the transaction that only starts what can start.
func loosen(c *change) error {
	c.loosened = true
	return nil
}

// noteWatch is called for a task as it enters or leaves its queue.
func (c *change) noteWatch(record *task.Record) {
	c.watchChanged = c.watchChanged || record.Bind != nil || !record.Alarm().IsZero()
}

// lifecycle is the payload of task.queued and task.started.
type lifecycle struct {
	Queue   string `json:"queue"`
	Attempt int    `json:"attempt,omitempty"`
}

// announce saves a task that has entered its queue or begun an attempt.
func (c *change) announce(record *task.Record, eventType string) error {
	c.Save(record)
	return c.Append(record, task.NewEvent(eventType, lifecycle{record.Queue, record.Attempt}), c.now.Time)
}

func (c *change) enqueue(record *task.Record) error {
	c.loosened = true
	c.noteWatch(record)
	return c.announce(record, task.EventQueued)
}
