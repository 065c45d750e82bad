package harness

import (
	"context"
	"time"
)

// Timeout is how long a condition may take before a test fails. It is never waited out
// by a test that passes.
var Timeout = time.Minute

// WithTimeout returns a context that ends after Timeout. A virtual machine can stand still for
// as long as that, so the time is counted in ticks, and a stall is only one.
func WithTimeout(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		defer cancel()
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for range Timeout / time.Second {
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
