package exec

import (
	"errors"
	"slices"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// killPatience is how long a caller waits for killed processes to go. If they stay, so
// does their task, and the next caller tries again.
const killPatience = 2 * time.Second

// lost reports whether a task is known to have no supervisor.
func (m *Manager) lost(key task.Key) bool {
	alive, err := m.root.Dir(key).Runtime().Alive()
	m.warn(err)
	return err == nil && !alive
}

func (m *Manager) family(record *task.Record) *proc.Family {
	return &proc.Family{Mark: runMark(m.root.Tag(), record), Run: m.root.Dir(record.Key()).Runtime().LaunchedBy(*record.Run)}
}

// Why a lost task may have to stay as it is.
var (
	errOutOfSight = errors.New("its processes cannot be seen from this sandbox")
	errUndying    = errors.New("its processes were killed, but have not ended yet")
)

// recoverLost kills what is left of a task with no supervisor, then settles it.
func (m *Manager) recoverLost(key task.Key) error {
	seen, err := m.root.Load(key)
	if isUnreadable(err) || err == nil && seen.Status != task.Running {
		return m.evict(key)
	} else if err != nil {
		return err
	}
	// The record was read after the first probe, so it may be of a newer run.
	if !m.lost(key) {
		return nil
	}
	if err = m.clearRemains(seen); err == nil {
		err = m.releaseJob(seen)
	}
	if err != nil {
		return fault.Errorf(fault.Refused, "task %s has lost its supervisor, and keeps its slot: %w", seen.ID, err)
	}
	return m.transactEnding(func(c *change) error {
		record, err := c.Load(key)
		if err != nil || record.Status != task.Running || record.Run.Token != seen.Run.Token {
			return nil //nolint:nilerr // another caller got here first
		}
		if result, _ := m.root.Dir(key).Result(); result != nil && result.ID == record.ID {
			record.Adopt(result)
			return c.storeOutcome(record, func(_, _ *tasklog.Log) *task.Result { return result })
		}
		if m.neverStarted(record) {
			record.Requeue()
			c.KeepEnvironment(record)
			return c.enqueue(record)
		}
		end, at := m.lostEnding(record, c.now.Time)
		return c.settle(record, end, at)
	})
}

func (m *Manager) neverStarted(record *task.Record) bool {
	_, _, ended := m.root.Dir(record.Key()).Runtime().MarkedExit()
	return record.Stop == nil && !ended && m.neverLaunched(record)
}

func (m *Manager) clearRemains(record *task.Record) error {
	key, space := record.Key(), record.Run.Space
	if _, _, ended := m.root.Dir(key).Runtime().MarkedExit(); ended || m.neverLaunched(record) {
		return nil
	}
	// Another sandbox may have ended, taking its processes along; the host cannot have.
	if !m.here.Covers(space) {
		if !space.Sandboxed() || m.root.Dir(key).Runtime().Witnessed() {
			return errOutOfSight
		}
		return nil
	}
	if !m.family(record).Kill(m.here, killPatience) {
		return errUndying
	}
	return nil
}

// lostEnding is how a task ended whose supervisor did not store that.
func (m *Manager) lostEnding(record *task.Record, now time.Time) (task.Ending, time.Time) {
	end, at, noted := m.root.Dir(record.Key()).Runtime().MarkedExit()
	if !noted {
		cause := "its supervisor died before it could store an outcome"
		if space := record.Run.Space; space.Boot != m.here.Boot {
			cause = "the machine restarted while it was running"
		} else if !space.Is(m.here) && space.Sandboxed() {
			cause += "; it ran in a sandbox (another pid namespace), and a sandbox that ends kills all that was started in it"
		}
		end, at = task.Endedf(task.CodeWorkerLost, "%s", cause), now
	}
	if path := m.root.Dir(record.HomeKey()).WorktreePath(); record.Worktree != nil && m.root.Dir(record.HomeKey()).HasWorktree() {
		end.KeptWorktree = path
	}
	return end, at
}

// killIfUnreadable ends the processes of a task that only the index still knows.
func (m *Manager) killIfUnreadable(run taskfs.Running) error {
	family := proc.Family{Mark: mark(m.root.Tag(), run.Token+":"+string(run.Key)), Run: task.Run{Space: m.here}}
	if _, err := m.root.Load(run.Key); isUnreadable(err) && !family.Kill(m.here, killPatience) {
		return errUndying
	}
	return nil
}

// evict frees the slot of a task that the index calls running, and whose record does not.
func (m *Manager) evict(key task.Key) error {
	isIt := func(run taskfs.Running) bool { return run.Key == key }
	running := m.root.View().Running()
	i := slices.IndexFunc(running, isIt)
	if i < 0 { // it settled in the meantime
		return nil
	}
	if err := m.killIfUnreadable(running[i]); err != nil {
		return err
	}
	return m.transactEnding(func(c *change) error {
		if record, err := c.Load(key); err == nil && record.Status == task.Running {
			return nil
		}
		for _, run := range c.Running() {
			if isIt(run) {
				c.Evict(run)
				c.loosened = true
			}
		}
		return nil
	})
}

// neverLaunched reports whether it is proven that a task's command never started.
func (m *Manager) neverLaunched(record *task.Record) bool {
	return record.Run.Space.Boot == m.here.Boot && m.root.Dir(record.Key()).Runtime().Unlaunched()
}
