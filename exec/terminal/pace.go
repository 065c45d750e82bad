package terminal

import "time"

// Output that gets floodBurst bytes ahead of floodRate bytes a second is shown by redraws.
// Nobody can read it, and a terminal would only fall behind.
const floodBurst, floodRate = 2 << 20, 1 << 20

// pace measures how fast output comes, as a leaky bucket.
type pace struct {
	lastAt time.Time
	ahead  int // of floodRate, in bytes
}

func (p *pace) add(size int) {
	now := time.Now()
	drained := min(now.Sub(p.lastAt).Seconds()*floodRate, float64(p.ahead))
	p.ahead = min(p.ahead-int(drained), floodBurst) // so that a flood ends as soon as the output slows
	p.ahead += size
	p.lastAt = now
}

func (p *pace) floods() bool { return p.ahead > floodBurst }
