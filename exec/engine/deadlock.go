package engine

import (
	"slices"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// CheckDeadlock refuses a task's wait for others that only it or its ancestors keep from
// starting. With anyWillDo, one that can end is enough. It uses the explainer up.
func (x *WaitExplainer) CheckDeadlock(waiter task.Key, targets []*task.Record, anyWillDo bool) (err error) {
	d := newDeadlockDetector(x, waiter)
	for _, target := range targets {
		err = d.check(target)
		if anyWillDo && err == nil || !anyWillDo && err != nil {
			break
		}
	}
	return err
}

// deadlockDetector sees the root as it will be when all has ended that can end without the waiter.
type deadlockDetector struct {
	*WaitExplainer
	waiter  task.Key
	lineage map[task.Key]bool   // the waiter and its ancestors, true for those that are active
	stuck   map[task.Key]string // what is known so far of why a task never starts
}

func newDeadlockDetector(x *WaitExplainer, waiter task.Key) *deadlockDetector {
	d := &deadlockDetector{WaitExplainer: x, waiter: waiter, lineage: map[task.Key]bool{}, stuck: map[task.Key]string{}}
	for _, record := range x.find.Lineage(waiter) {
		d.lineage[record.Key()] = record.Status.Active()
	}
	claims := slices.DeleteFunc(x.scheduler.Claims, func(claim task.Claim) bool { return !d.lineage[claim.Key] })
	for i := range claims {
		if !claims[i].LeasesExpire.IsZero() { // they lapse by themselves
			claims[i].Leases = nil
		}
	}
	x.scheduler.Claims = claims
	return d
}

func (d *deadlockDetector) check(target *task.Record) error {
	if target.Key() == d.waiter && d.lineage[d.waiter] { // else the caller is something that it left behind
		return fault.Refusedf("task %s cannot wait for itself", target.ID)
	}
	if why := d.whyStuck(target); why != "" {
		return fault.Refusedf("waiting for task %s would never end: %s, which only the waiting task or its ancestors can free", target.ID, why).
			Hintf("run it in another queue, or do not wait for it here")
	}
	return nil
}

// whyStuck says which task waits for what, if that keeps record queued for ever.
func (d *deadlockDetector) whyStuck(record *task.Record) string {
	why, known := d.stuck[record.Key()]
	if known || record.Status != task.Queued {
		return why
	}
	d.stuck[record.Key()] = "" // ends the search if damage has made a cycle
	why = d.findCause(record)
	d.stuck[record.Key()] = why
	return why
}

func (d *deadlockDetector) findCause(record *task.Record) string {
	for _, after := range record.After {
		key := record.Sibling(after.ID)
		if after.Met {
			continue
		}
		if d.lineage[key] && !after.Ready {
			return record.ID + " waits for dependency " + after.ID
		}
		if dependency, err := d.find.Load(key); err == nil && d.whyStuck(dependency) != "" {
			return d.stuck[key]
		}
	}
	// A queue that is closed can be opened by someone else.
	if block := d.demandBlock(record); block != nil && !d.scheduler.Closed(record.Queue) {
		return record.ID + " waits for " + d.describe(block, record.Owner)
	}
	return ""
}
