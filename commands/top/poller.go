package top

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// poller paces a repeated reading: one at a time, and less often while it finds nothing new.
// Unlike waiting for changes, that costs no more when a log floods.
type poller struct {
	shortest, longest time.Duration

	pause   time.Duration
	started time.Time
	busy    bool
	again   bool // another reading was asked for during this one
	serial  int  // of the latest reading
}

// restPerReading is how many times as long as a reading the pause after it should be.
const restPerReading = 10

// pollDue ends a poller's pause, unless another reading has begun since.
type pollDue struct {
	poller *poller
	serial int
}

// start begins a reading now or, if one is under way, asks for another after it.
func (p *poller) start(read tea.Cmd) tea.Cmd {
	if p.busy {
		p.again = true
		return nil
	}
	p.again = false
	p.busy = true
	p.serial++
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
	p.pause = max(p.pause, p.shortest, restPerReading*time.Since(p.started))
	p.pause = min(p.pause, p.longest)
	next := pollDue{p, p.serial}
	if p.again {
		return func() tea.Msg { return next }
	}
	return tea.Tick(p.pause, func(time.Time) tea.Msg { return next })
}
