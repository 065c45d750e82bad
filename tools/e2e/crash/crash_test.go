package crash

import (
	"sync/atomic"
	"testing"
)

// trace tells a story with no fault, and returns its points.
func trace(t *testing.T, s story) (points []point) {
	t.Run("trace", func(t *testing.T) {
		c := newClient(t, fault{})
		c.tell(s)
		c.audit(s)
		points = c.referee.trace
	})
	if t.Failed() {
		t.FailNow()
	}
	return points
}

// tries is how often a story is told in the hope of reaching a point that depends on timing,
// such as storing the pid of a command that is slow to end.
const tries = 3

// strike tells a story with one fault, and reports whether its point was reached.
func strike(t *testing.T, s story, f fault) (struck bool) {
	for range tries {
		c := newClient(t, f)
		c.tell(s)
		c.audit(s)
		_, struck = c.referee.struck()
		if struck || t.Failed() {
			break
		}
	}
	return struck
}

func TestFaultAtEveryPoint(t *testing.T) {
	begin(t)
	var points, tried, reached atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d points; %d faults tried, of which %d were reached", points.Load(), tried.Load(), reached.Load())
		if reached.Load() < tried.Load()*3/4 {
			t.Error("too few points came up again")
		}
	})
	for _, s := range stories() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var faults []fault
			for nth, p := range trace(t, s) {
				points.Add(1)
				for _, m := range mishapsAt(p, nth) {
					faults = append(faults, fault{p, m})
				}
			}
			if len(faults) == 0 {
				t.Fatal("the story has no points")
			}
			for _, f := range sample(faults, 2) {
				t.Run(f.String(), func(t *testing.T) {
					t.Parallel()
					tried.Add(1)
					if strike(t, s, f) {
						reached.Add(1)
					}
				})
			}
		})
	}
}
