package task

import (
	"slices"
	"time"
)

// DatedUpdate is an update, and when the worker made it.
type DatedUpdate struct {
	At time.Time
	WorkerUpdate
}

// Said is the updates that have come from a worker by one route, oldest first.
type Said []DatedUpdate

// With interleaves what came by another route. Each keeps its own order, whatever the clock did.
func (s Said) With(other Said) (both Said) {
	for len(s) > 0 && len(other) > 0 {
		if other[0].At.Before(s[0].At) {
			s, other = other, s
		}
		both = append(both, s[0])
		s = s[1:]
	}
	return slices.Concat(both, s, other)
}

// Sum is all the updates in one.
func (s Said) Sum() *WorkerUpdate {
	sum := &WorkerUpdate{}
	for i := range s {
		sum.Merge(&s[i].WorkerUpdate)
	}
	return sum
}
