package agent

import (
	"slices"
	"sync"
	"time"

	"tasks/taskfs/task"
)

// Pacer gathers the text that an agent streams, so that a token does not cost a transaction.
// Any other update passes at once, behind the text before it. It is safe for concurrent use.
type Pacer struct {
	store func(task.WorkerUpdate)

	mu       sync.Mutex
	held     task.WorkerUpdate
	size     int
	storedAt time.Time
	timer    *time.Timer // nil unless something is held
}

// Text is held until this long after the last store, or until there is this much.
const (
	paceInterval = 250 * time.Millisecond
	paceBytes    = 256 << 10
)

// NewPacer returns one that calls store, never twice at once.
func NewPacer(store func(task.WorkerUpdate)) *Pacer { return &Pacer{store: store} }

// Add takes an update.
func (p *Pacer) Add(update task.WorkerUpdate) {
	if update.Empty() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held.Merge(&update)
	for _, event := range update.Events {
		p.size += event.Size()
	}
	wait := paceInterval - time.Since(p.storedAt)
	if wait <= 0 || p.size >= paceBytes || !onlyText(&update) {
		p.flush()
	} else if p.timer == nil {
		p.timer = time.AfterFunc(wait, p.Flush)
	}
}

func onlyText(update *task.WorkerUpdate) bool {
	isOther := func(event task.Event) bool { return event.Type != task.EventDelta }
	return len(update.Events) > 0 && !slices.ContainsFunc(update.Events, isOther) && update.Conversation == ""
}

// Flush stores what is held.
func (p *Pacer) Flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.flush()
}

func (p *Pacer) flush() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	if p.held.Empty() {
		return
	}
	p.store(p.held)
	p.held = task.WorkerUpdate{}
	p.size = 0
	p.storedAt = time.Now()
}
