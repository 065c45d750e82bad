package engine

import "time"

// Backoff paces the tries at a transaction that must not be given up, as on a full disk.
type Backoff time.Duration

const firstBackoff, longestBackoff = 10 * time.Millisecond, time.Second

// Next returns the pause before another try.
func (b *Backoff) Next() time.Duration {
	pause := min(max(2*time.Duration(*b), firstBackoff), longestBackoff)
	*b = Backoff(pause)
	return pause
}

// PollUntil waits briefly for something that is about to happen, and reports whether it did.
func PollUntil(timeout time.Duration, happened func() bool) bool {
	giveUp := time.Now().Add(timeout)
	for pause := 200 * time.Microsecond; !happened(); pause = min(pause+pause/2, 20*time.Millisecond) {
		if time.Now().After(giveUp) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
