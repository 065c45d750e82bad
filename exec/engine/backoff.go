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
