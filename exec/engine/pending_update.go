package engine

import "tasks/taskfs/task"

// pendingUpdate is what a worker has said, and is yet to be stored.
type pendingUpdate struct {
	update     *task.WorkerUpdate // nil if there is nothing
	size       int
	lostEvents int  // not yet counted in the record
	answerCut  bool // part of the present answer is lost
}

func (p *pendingUpdate) waiting() bool { return p.update != nil }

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
	if p.update == nil {
		p.update = &task.WorkerUpdate{}
	}
	p.update.Merge(&update)
	p.size += sizeOf(&update)
}

// sizeOf estimates the memory that an update takes.
func sizeOf(update *task.WorkerUpdate) int {
	const overhead = 256
	size := len(update.Answer)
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
	if p.waiting() && p.update.Conversation != "" {
		record.Worker.Conversation = p.update.Conversation
	}
}

func (p *pendingUpdate) store(tx *Tx, record *task.Record) error {
	if !p.waiting() {
		return nil
	}
	record.Worker.DroppedEvents += p.lostEvents
	return tx.Worker().Apply(record, p.update, tx.Now.Time)
}

// storeLoss stores only what the record itself holds, and counts the events.
func (p *pendingUpdate) storeLoss(tx *Tx, record *task.Record) {
	if p.waiting() {
		record.Worker.DroppedEvents += p.lostEvents + len(p.update.Events)
		record.Worker.Apply(p.update, tx.Now.Time)
		tx.Worker().DropOutbox(record)
	}
}

// hasAnswer reports whether some of the answer waits.
func (p *pendingUpdate) hasAnswer() bool {
	return p.waiting() && (len(p.update.Answer) > 0 || p.update.NewAnswer)
}

// clear follows the commit of store or, if lost is set, of storeLoss.
func (p *pendingUpdate) clear(lost bool) {
	*p = pendingUpdate{answerCut: p.answerCut || lost && p.hasAnswer()}
}
