package taskfs

import (
	"slices"
	"strings"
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
}

// TakeChanges returns what the transaction has changed since the last call.
func (tx *Tx) TakeChanges() Changes {
	changes := tx.changes
	tx.changes = Changes{}
	return changes
}

// add accounts for one task whose entries are replaced.
func (c *Changes) add(from, to entries) {
	started := from.claim == "" && to.claim != ""
	if from.claim != "" && from.claim != to.claim {
		c.Schedule = true
	}
	for _, m := range from.members {
		if !slices.Contains(to.members, m) {
			c.Schedule = c.Schedule || isReadySet(m.set) && !started
			c.Timers = c.Timers || isTimerSet(m.set)
		}
	}
	for _, m := range to.members {
		if !slices.Contains(from.members, m) {
			c.Schedule = c.Schedule || isReadySet(m.set)
			c.Timers = c.Timers || isTimerSet(m.set)
			c.Hooks = c.Hooks || Set(m.set) == DueHooks
		}
	}
}

func isReadySet(set string) bool { return strings.HasPrefix(set, readyKind+"/") }

func isTimerSet(set string) bool {
	return set == alarmSet || strings.HasPrefix(set, keyedDir+boundKind+"/")
}
