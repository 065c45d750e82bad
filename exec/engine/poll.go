package engine

import "time"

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
