package exec

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tasks/taskfs"
)

// outlet shows finished tasks to a bulk run's caller, and then acknowledges them.
type outlet struct {
	*session
	show    func(*Task) error
	inOrder bool

	interrupt context.Context
	stopRun   func()

	next   int                // the position that is due
	held   map[int]taskfs.Ref // those that finished before their turn
	absent map[int]bool       // the positions that have nothing to show
	pins   *taskfs.Pins       // of those that are yet to be shown
	seen   []*Task            // shown, and not yet acknowledged
	closed bool               // nothing more can be shown
	err    error
}

func newOutlet(interrupt context.Context, s *session, options BulkOptions, stopRun func()) *outlet {
	return &outlet{
		session: s, show: options.Finished, inOrder: options.InOrder, interrupt: interrupt, stopRun: stopRun,
		held: map[int]taskfs.Ref{}, absent: map[int]bool{}, pins: s.root.NewPins(),
	}
}

// expect keeps tasks from retention until they have been shown.
func (o *outlet) expect(tasks []*Task) { addPins(o.pins, tasks) }

func (o *outlet) close() {
	o.acknowledge()
	o.pins.Close()
}

// put shows a task now, or in its turn.
func (o *outlet) put(p placed) {
	if o.inOrder && p.position != o.next {
		o.held[p.position] = p.ref()
		return
	}
	o.deliver(p.Task)
	o.next++
	o.catchUp()
}

// skip gives up a position, so that those after it need not wait for it.
func (o *outlet) skip(position int) {
	if o.inOrder {
		o.absent[position] = true
		o.catchUp()
	}
}

// catchUp shows the held tasks whose turn has come.
func (o *outlet) catchUp() {
	for ; o.held[o.next].Key != "" || o.absent[o.next]; o.next++ {
		if !o.absent[o.next] {
			o.release(o.next)
		}
	}
}

// flush shows the tasks whose turn can no longer come.
func (o *outlet) flush() {
	for _, position := range slices.Sorted(maps.Keys(o.held)) {
		o.release(position)
	}
}

func (o *outlet) release(position int) {
	t, err := o.observeAgain(o.held[position])
	delete(o.held, position)
	if err != nil {
		o.engine.Warn(fmt.Errorf("an item's output cannot be shown: %w", err))
		return
	}
	o.deliver(t)
}

// deliver does not let a reader that has stalled keep an interrupt from stopping the run.
func (o *outlet) deliver(t *Task) {
	defer o.pins.Drop(t.record.Seq)
	o.markSeen(t)
	if o.closed {
		return
	}
	o.closed, o.err = StartPrinting(func() error { return o.show(t) }).Wait(o.interrupt, o.stopRun)
	if o.err != nil {
		o.closed = true
		o.stopRun()
	}
}

func (o *outlet) markSeen(t *Task) {
	o.seen = append(o.seen, t)
	if len(o.seen) == maxLot {
		o.acknowledge()
	}
}

func (o *outlet) acknowledge() {
	o.acknowledgeSeen(o.seen)
	o.seen = nil
}
