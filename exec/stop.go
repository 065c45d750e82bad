package exec

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// stopOrder is a request, with how long its tasks have before KILL.
type stopOrder struct {
	task.Stop
	grace units.Duration // units.Unset leaves it to each task
}

// stopping is a task that an order reaches, with the request that it is to carry.
type stopping struct {
	record *task.Record
	stop   task.Stop
	first  bool // no earlier request stood
}

// reach lists the active tasks among the targets and their descendants.
func (m *Manager) reach(view *taskfs.View, load loader, targets []*task.Record, stop task.Stop) (reached []stopping) {
	seen := map[task.Key]bool{}
	add := func(record *task.Record, stop task.Stop) {
		if m.stoppable(record) && !seen[record.Key()] {
			reached = append(reached, stopping{record, stop, record.Stop == nil})
		}
		seen[record.Key()] = true
	}
	for _, target := range targets {
		add(target, stop)
	}
	for _, target := range targets {
		for _, descendant := range m.descendants(view, load, target.Key()) {
			add(descendant, stop.ForDescendants(target.ID))
		}
	}
	return reached
}

// stoppable rules out a task whose outcome is noted: readers may have been shown it.
func (m *Manager) stoppable(record *task.Record) bool {
	if record.Status != task.Running {
		return record.Status.Active()
	}
	_, _, ended := m.root.Dir(record.Key()).Runtime().MarkedExit()
	return !ended
}

// children leaves out those of an earlier task with the same id, which was removed: a child
// is younger than its parent. That also rules out a cycle.
func children(view *taskfs.View, load loader, key task.Key) []taskfs.Ref {
	refs := slices.Collect(view.Oldest(taskfs.ChildrenOf(key)))
	if len(refs) == 0 {
		return nil
	}
	parent, err := load(key)
	return slices.DeleteFunc(refs, func(ref taskfs.Ref) bool { return err == nil && ref.Seq <= parent.Seq })
}

// descendants includes finished tasks, whose own children may be active.
func (m *Manager) descendants(view *taskfs.View, load loader, key task.Key) []*task.Record {
	all := m.loadAll(load, children(view, load, key))
	for i := 0; i < len(all); i++ {
		all = append(all, m.loadAll(load, children(view, load, all[i].Key()))...)
	}
	return all
}

// stop stores an order for the targets and their descendants, and settles the queued
// ones. Supervisors do the signalling, once they are poked.
func (c *change) stop(targets []*task.Record, order stopOrder) ([]stopping, error) {
	reached := c.m.reach(&c.View, c.Load, targets, order.Stop)
	// All get the request first, so that none settles as the dependent of another.
	for _, s := range reached {
		if err := c.requestStop(s.record, s.stop, order.killAt(s.record, c.now)); err != nil {
			return nil, err
		}
	}
	for _, s := range reached {
		if s.record.Status == task.Queued {
			if err := c.settle(s.record, task.Ending{}, c.now.Time); err != nil {
				return nil, err
			}
		}
	}
	return reached, nil
}

// killAt is 0 where an earlier request's grace is to stand.
func (o stopOrder) killAt(record *task.Record, now task.Moment) task.Uptime {
	switch {
	case o.grace != units.Unset:
		return now.Uptime.Add(o.grace)
	case record.Run == nil || record.Run.KillAt != 0:
		return 0
	case record.Run.Deadline != 0: // grace does not start afresh when a deadline is noticed late
		return min(now.Uptime, record.Run.Deadline).Add(record.Grace)
	}
	return now.Uptime.Add(record.Grace)
}

func (c *change) requestStop(record *task.Record, stop task.Stop, killAt task.Uptime) error {
	stop.Unstored = true
	record.RequestStop(stop, killAt)
	if record.Status == task.Running {
		c.Wake(record.Key())
	}
	c.Save(record)
	return c.logUnstoredStop(record)
}

// logUnstoredStop writes the event for a request that this transaction is the first to store.
func (c *change) logUnstoredStop(record *task.Record) error {
	if record.Stop == nil || !record.Stop.Unstored {
		return nil
	}
	record.Stop.Unstored = false
	return c.Append(record, task.NewEvent(task.EventStopRequested, record.Stop.Cause), c.now.Time)
}
