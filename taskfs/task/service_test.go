package task

import (
	"encoding/json"
	"testing"
	"time"

	"tasks/taskfs/units"
)

func TestPause(t *testing.T) {
	const second, minute = units.Duration(time.Second), units.Duration(time.Minute)
	service := Service{Restart: RestartAlways}
	for _, c := range []struct {
		name                string
		spec                Spec
		previous, ran, want units.Duration
	}{
		{"the first", Spec{Service: service}, 0, 0, second},
		{"doubled", Spec{Service: service}, 4 * second, 59 * second, 8 * second},
		{"capped", Spec{Service: service}, 32 * second, 0, minute},
		{"after a good run", Spec{Service: service, Backoff: 2 * second}, minute, minute, 2 * second},
		{"a long backoff", Spec{Service: service, Backoff: 5 * minute}, 5 * minute, 0, 5 * minute},
		{"none", Spec{Service: service, ZeroBackoff: true}, 0, 0, 0},
		{"a job's is fixed", Spec{Backoff: second}, second, 0, second},
	} {
		if got := c.spec.Pause(c.previous, c.ran); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestRestartsLeaveLittleBehind(t *testing.T) {
	const restarts = 10_000
	r := NewRecord("me", "web", Spec{Service: Service{Restart: RestartOnFailure}}, time.Time{})
	if err := r.Start(Run{}, Moment{}); err != nil {
		t.Fatal(err)
	}
	events := 0
	for range restarts {
		if !r.MayRetry(Ending{Exit: Exited(1)}) || r.EndAttempt() != nil || r.NextAttempt(int64(r.Attempt), Moment{}) != nil {
			t.Fatalf("nothing follows attempt %d", r.Attempt)
		}
		if !r.DropsEvent(EventStarted) {
			events++
		}
	}
	stored, err := json.Marshal(r)
	if err != nil || len(stored) > 2048 || events > KeptAttempts+10 {
		t.Errorf("a record of %d bytes, and %d events: %v", len(stored), events, err)
	}
	if offset, known := r.AttemptStart(restarts); !known || offset != restarts-1 {
		t.Errorf("the last attempt but one starts at %d (%v)", offset, known)
	}
	if _, known := r.AttemptStart(2); known {
		t.Error("the start of the second attempt is still known")
	}
}
