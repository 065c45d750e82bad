package top

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// poller paces a repeated reading: one at a time, and less often while it finds nothing new.
// Unlike waiting for changes, that costs no more when a log floods.
type poller struct {
	shortest, longest time.Duration

	pause       time.Duration
	started     time.Time
	busy, stale bool
	turn        int
}

// restPerReading is how many times as long as a reading the pause after it should be.
const restPerReading = 10

// due ends a poller's pause, unless another reading has begun since.
type due struct {
	poller *poller
	turn   int
}

// start begins a reading now or, if one is under way, asks for another after it.
func (p *poller) start(read tea.Cmd) tea.Cmd {
	p.stale = p.busy
	if p.busy {
		return nil
	}
	p.busy = true
	p.turn++
	p.started = time.Now()
	return read
}

// finish ends a reading, and times the next.
func (p *poller) finish(changed bool) tea.Cmd {
	p.busy = false
	p.pause *= 2
	if changed {
		p.pause = 0
	}
	p.pause = min(max(p.pause, p.shortest, restPerReading*time.Since(p.started)), p.longest)
	next := due{p, p.turn}
	if p.stale {
		return func() tea.Msg { return next }
	}
	return tea.Tick(p.pause, func(time.Time) tea.Msg { return next })
}
