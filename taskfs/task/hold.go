package task

import "time"

// holdTime is the start time of a task that is on hold. A flag would do for this build, but the
// first release would put such a task among the ready ones. Every build honours a start time,
// if it fits in 64 bits of nanoseconds.
func holdTime() time.Time { return time.Date(2261, time.December, 31, 23, 59, 59, 0, time.UTC) }

// Hold keeps a queued task from starting until it is released.
func (r *Record) Hold() { r.NotBefore = holdTime() }

// Release ends a hold or a delay.
func (r *Record) Release() { r.NotBefore = time.Time{} }

// OnHold reports whether the task waits for someone to release it.
func (r *Record) OnHold() bool { return r.Status == Queued && r.NotBefore.Equal(holdTime()) }
