package proc

import (
	"context"
	"time"
)

// pauseBeforeLooking stands in for a notification that the system cannot give.
func pauseBeforeLooking(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(5 * time.Second):
	}
}

// sleepRoughlyUntil wakes each minute at the latest, in case the clock has been set.
func sleepRoughlyUntil(ctx context.Context, t time.Time) {
	select {
	case <-ctx.Done():
	case <-time.After(min(time.Until(t), time.Minute)):
	}
}
