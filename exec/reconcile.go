package exec

import (
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
)

// Reconcile brings the records in line with what is alive. In a root that needs
// nothing it takes no lock, and costs one probe for each running task.
func (m *Manager) Reconcile() {
	m.warnUnlessReadOnly(m.root.Recover())
	view := m.root.View()
	m.reconcileRunning(view)
	if sleeperGone := view.HasTimers() && !m.root.HasLauncher(m.launcherName()); sleeperGone {
		m.warnUnlessReadOnly(m.transact(func(c *change) error {
			c.watchChanged = true
			return c.keepWatch()
		}))
	} else if !view.Dispatched() {
		m.warnUnlessReadOnly(m.transact(loosen))
	}
	if m.nextHook(view, m.root.Load) != nil && m.root.Writable() {
		m.warn(m.detach(RoleHooks, nil))
	}
	m.warn(view.Err())
}

func (m *Manager) reconcileRunning(view *taskfs.View) {
	now := proc.Now().Uptime
	for _, run := range view.Running() {
		switch {
		case m.lost(run.Key):
			m.warnUnlessReadOnly(m.recoverLost(run.Key))
		case run.Overdue != 0 && run.Overdue < now:
			m.enforceDeadline(run.Key)
		case len(run.Leases) > 0 && !run.LeasesExpire.IsZero() && run.LeasesExpire.Before(time.Now()) && view.Queued() > 0:
			m.warnUnlessReadOnly(m.transact(loosen)) // its supervisor is frozen, or it would have done so
		}
	}
}
