package exec

import (
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// checkDeadlock refuses, inside a task, to wait for tasks that only the waiter or its
// ancestors keep from starting.
func (m *Manager) checkDeadlock(view *taskfs.View, load loader, queues task.Queues, targets []*task.Record, anyWillDo bool) error {
	waiter := m.enclosing()
	if waiter == "" {
		return nil
	}
	o, err := m.outlook(view, load, queues)
	if err != nil {
		return nil //nolint:nilerr // nothing starts until the settings can be read, and then this is asked again
	}
	d := newStandstill(o, m.key(waiter))
	for _, target := range targets {
		if err = d.check(target); anyWillDo == (err == nil) {
			break
		}
	}
	return err
}

// standstill is the root as it will be when all has ended that can end without the waiter.
type standstill struct {
	*outlook
	waiter  task.Key
	lineage map[task.Key]bool   // the waiter and its ancestors, true for those that are active
	stuck   map[task.Key]string // what is known so far of why a task never starts
}

func newStandstill(o *outlook, waiter task.Key) *standstill {
	s := &standstill{outlook: o, waiter: waiter, lineage: map[task.Key]bool{}, stuck: map[task.Key]string{}}
	for record, err := o.load(waiter); err == nil; {
		if s.lineage[record.Key()] = record.Status.Active(); record.Parent == "" {
			break
		}
		child := record
		if record, err = o.load(child.Sibling(child.Parent)); err == nil && record.Seq > child.Seq {
			break // the parent was removed, and its id used again
		}
	}
	o.Claims = slices.DeleteFunc(o.Claims, func(claim task.Claim) bool { return !s.lineage[claim.Key] })
	for i := range o.Claims {
		if !o.Claims[i].LeasesExpire.IsZero() {
			o.Claims[i].Leases = nil
		}
	}
	return s
}

func (s *standstill) check(target *task.Record) error {
	if target.Key() == s.waiter && s.lineage[s.waiter] { // else the caller is something that it left behind
		return fault.Refusedf("task %s cannot wait for itself", target.ID)
	}
	if why := s.whyStuck(target); why != "" {
		return fault.Refusedf("waiting for task %s would never end: %s, which only the waiting task or its ancestors can free", target.ID, why).
			Hintf("run it in another queue, or do not wait for it here")
	}
	return nil
}

// whyStuck says which task waits for what, if that keeps record queued for ever.
func (s *standstill) whyStuck(record *task.Record) (why string) {
	why, known := s.stuck[record.Key()]
	if known || record.Status != task.Queued {
		return why
	}
	s.stuck[record.Key()] = ""
	defer func() { s.stuck[record.Key()] = why }()
	for _, after := range record.After {
		key := record.Sibling(after.ID)
		if s.lineage[key] {
			return record.ID + " waits for dependency " + after.ID
		}
		if dependency, err := s.load(key); err == nil && s.whyStuck(dependency) != "" {
			return s.stuck[key]
		}
	}
	ready := record.Unheld()
	if block := s.block(ready); block != nil && block.Bound != task.BoundPaused {
		return record.ID + " waits for " + s.explain(ready)
	}
	return ""
}
