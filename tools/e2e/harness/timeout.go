package harness

import (
	"context"
	"time"
)

// Timeout is how long a condition may take before a test fails. It is never waited out
// by a test that passes.
var Timeout = time.Minute

// WithTimeout returns a context that ends after Timeout.
func WithTimeout(parent context.Context) (context.Context, context.CancelFunc) {
	return WithRunningTime(parent, Timeout)
}

// WithRunningTime returns a context that ends after so many whole seconds. A virtual machine can
// stand still for a long time, so they are counted in ticks, and a stall is only one.
func WithRunningTime(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		defer cancel()
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for range limit / time.Second {
			select {
			case <-ticker.C:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

// Eventually reports whether a condition came to hold within Timeout.
func Eventually(holds func() bool) bool {
	ctx, cancel := WithTimeout(context.Background())
	defer cancel()
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 50*time.Millisecond) {
		if ctx.Err() != nil {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
