package exec

import (
	"context"
	"errors"
	"iter"

	"tasks/exec/engine"
	"tasks/exec/request"
	"tasks/taskfs/fault"
)

// Feed is requests that may still be arriving.
type Feed struct {
	Requests iter.Seq2[request.Request, error] // it ends at the first error
	Count    int                               // or 0, if that is not known
	Group    string
}

// maxLot bounds how many tasks one transaction admits, and so how long it holds the lock.
const maxLot = 256

// feeder admits a feed in lots. The first is one task, so that it starts at once. They double
// from there, and halve when refused, which finds the request at fault and the room that is left.
type feeder struct {
	manager *Manager
	intent  Intent
	counted bool         // the feed has said how many it has
	arrived chan arrival // closed at the end of the input
	lot     int
	backlog []request.Request // taken from arrived, and not yet admitted

	read  int   // how many have been taken
	ended bool  // nothing more will be taken
	err   error // why the feed ended early
}

type arrival struct {
	request request.Request
	err     error
}

func (m *Manager) newFeeder(ctx context.Context, feed Feed, intent Intent) *feeder {
	f := &feeder{manager: m, intent: intent, counted: feed.Count > 0, arrived: make(chan arrival, maxLot), lot: 1}
	go func() {
		defer close(f.arrived)
		for r, err := range feed.Requests {
			select {
			case f.arrived <- arrival{r, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return f
}

// input is the channel to wait on for more. It is nil while none can be taken.
func (f *feeder) input() <-chan arrival {
	if f.ended || f.blocked() {
		return nil
	}
	return f.arrived
}

// blocked reports whether requests are waiting for room under max_queued.
func (f *feeder) blocked() bool { return len(f.backlog) > 0 }

func (f *feeder) done() bool { return f.ended && !f.blocked() }

// mayHaveUncounted reports whether requests may still come that nobody knows of.
func (f *feeder) mayHaveUncounted() bool { return !f.ended && !f.counted }

// take makes a lot of what was received from input, and of what else has arrived.
func (f *feeder) take(first arrival, open bool) {
	for next := first; ; {
		if !open || next.err != nil {
			f.ended = true
			f.err = next.err
			return
		}
		f.read++
		f.backlog = append(f.backlog, next.request)
		if len(f.backlog) >= f.lot {
			return
		}
		select {
		case next, open = <-f.arrived:
		default:
			return
		}
	}
}

// admit submits the backlog, as far as there is room. A request that is refused ends the feed.
func (f *feeder) admit() (admissions []Admission) {
	for len(f.backlog) > 0 {
		count := min(f.lot, len(f.backlog))
		submission, err := f.submit(f.backlog[:count])
		switch {
		case err == nil:
			admissions = append(admissions, submission.Admissions...)
			f.backlog = f.backlog[count:]
			f.lot = min(2*f.lot, maxLot)
			f.intent.Continues = true
		case count > 1 && fault.CodeOf(err) != fault.Storage:
			f.lot = count / 2
		case errors.Is(err, engine.ErrQueueFull):
			f.lot = 1
			return admissions
		default:
			f.abandon()
			f.err = err
		}
	}
	return admissions
}

// submit sends copies, because a request is altered even by a refusal.
func (f *feeder) submit(lot []request.Request) (*Submission, error) {
	requests := make([]*request.Request, len(lot))
	for i, r := range lot {
		requests[i] = &r
	}
	return f.manager.Submit(requests, f.intent)
}

// abandon drops what has not been admitted.
func (f *feeder) abandon() {
	f.ended = true
	f.backlog = nil
}
