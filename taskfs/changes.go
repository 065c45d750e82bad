package taskfs

import (
	"slices"
	"strings"

	"tasks/taskfs/index"
	"tasks/taskfs/task"
)

// Changes says what work a transaction has made for others. It is derived from how tasks
// moved in the index, so no caller has to remember to set it.
type Changes struct {
	// Schedule means that a queued task may now be able to start.
	Schedule bool
	// Timers means that a queued task began or ceased to wait on a time or a process.
	Timers bool
	// Hooks means that an --on-finish has become due.
	Hooks bool
	// Contexts lists those in which a task began or ceased to need a launcher.
	Contexts []task.ContextID
}

// Merge adds other changes to these.
func (c *Changes) Merge(other Changes) {
	c.Schedule = c.Schedule || other.Schedule
	c.Timers = c.Timers || other.Timers
	c.Hooks = c.Hooks || other.Hooks
	for _, id := range other.Contexts {
		c.addContext(id)
	}
}

func (c *Changes) addContext(id task.ContextID) {
	if id != "" && !slices.Contains(c.Contexts, id) {
		c.Contexts = append(c.Contexts, id)
	}
}

// TakeChanges returns what the transaction has changed since the last call.
func (tx *Tx) TakeChanges() Changes {
	changes := tx.changes
	tx.changes = Changes{}
	return changes
}

// add accounts for one task whose entries are replaced.
func (c *Changes) add(from, to entries, left, joined []index.Member) {
	if from.context != to.context || to.hookIsDue && !from.hookIsDue {
		c.addContext(from.context)
		c.addContext(to.context)
	}
	started := from.claim == "" && to.claim != ""
	if from.claim != "" && from.claim != to.claim {
		c.Schedule = true
	}
	for _, m := range left {
		c.Schedule = c.Schedule || isRunnableSet(m.Set) && !started
		c.Timers = c.Timers || isTimerSet(m.Set)
	}
	for _, m := range joined {
		c.Schedule = c.Schedule || isRunnableSet(m.Set)
		c.Timers = c.Timers || isTimerSet(m.Set)
		c.Hooks = c.Hooks || Set(m.Set) == DueHooks
	}
}

func isRunnableSet(set string) bool { return strings.HasPrefix(set, runnableKind+"/") }

func isTimerSet(set string) bool {
	return set == alarmSet || strings.HasPrefix(set, keyedDir+boundKind+"/")
}
