package engine

import (
	"cmp"
	"time"

	"tasks/taskfs/task"
)

// pendingUpdate is what a worker has said, and is yet to be stored.
type pendingUpdate struct {
	said         task.Said // dated, since the task's outbox may hold what came in between
	size         int
	conversation string // the latest that it names
	hasAnswer    bool   // some of the answer waits
	lostEvents   int    // not yet counted in the record
	answerCut    bool   // part of the present answer is lost
}

func (p *pendingUpdate) waiting() bool { return len(p.said) > 0 }

// full makes the worker wait for a busy lock. It never waits for room: on a full disk the excess
// is lost, and counted.
func (p *pendingUpdate) full() bool { return p.size >= task.MaxUnstoredBytes }

func (p *pendingUpdate) add(update task.WorkerUpdate) {
	p.answerCut = p.answerCut && !update.NewAnswer
	if p.full() {
		p.lostEvents += len(update.Events)
		update.Events = nil
		if !update.NewAnswer { // a whole answer takes the place of the one that waits
			p.answerCut = p.answerCut || len(update.Answer) > 0
			update.Answer = nil
		}
	}
	if !p.full() {
		p.said = append(p.said, task.DatedUpdate{At: time.Now()})
	}
	p.said[len(p.said)-1].Merge(&update)
	p.size += sizeOf(&update)
	p.conversation = cmp.Or(update.Conversation, p.conversation)
	p.hasAnswer = p.hasAnswer || len(update.Answer) > 0 || update.NewAnswer
}

// sizeOf estimates the memory that an update takes.
func sizeOf(update *task.WorkerUpdate) int {
	const overhead = 256
	size := overhead + len(update.Answer)
	for _, event := range update.Events {
		size += overhead + len(event.Payload)
		for key, value := range event.Extra {
			size += overhead + len(key) + len(value)
		}
	}
	return size
}

// replay adds to a record the one thing in the pending update that a supervisor acts on.
func (p *pendingUpdate) replay(record *task.Record) {
	record.Worker.Conversation = cmp.Or(p.conversation, record.Worker.Conversation)
}

func (p *pendingUpdate) store(tx *Tx, record *task.Record) error {
	if !p.waiting() {
		return nil
	}
	record.Worker.DroppedEvents += p.lostEvents
	return tx.Worker().ApplyAll(record, p.said, tx.Now.Time)
}

// storeLoss stores only what the record itself holds, and counts the events.
func (p *pendingUpdate) storeLoss(tx *Tx, record *task.Record) {
	if p.waiting() {
		sum := p.said.Sum()
		record.Worker.DroppedEvents += p.lostEvents + len(sum.Events)
		record.Worker.Apply(sum, tx.Now.Time)
		tx.Worker().DropOutbox(record)
	}
}

// clear follows the commit of store or, if lost is set, of storeLoss.
func (p *pendingUpdate) clear(lost bool) {
	*p = pendingUpdate{answerCut: p.answerCut || lost && p.hasAnswer}
}
