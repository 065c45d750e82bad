package task

import "tasks/taskfs/units"

// Retention is how much of the finished tasks a root keeps. A field that is 0 sets no bound.
type Retention struct {
	KeepFor   units.Duration `json:"keep_for,omitempty"`   // since a task finished
	KeepBytes units.Size     `json:"keep_bytes,omitempty"` // of their directories together
}

// IsOff reports whether everything is kept.
func (r Retention) IsOff() bool { return r == Retention{} }
