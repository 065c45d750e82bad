package engine

import "tasks/taskfs/task"

// maxPendingBytes is how much a worker may say ahead of the disk. Past it the worker is made to
// wait for a busy lock. It never waits for room: on a full disk the excess is lost, and counted.
const maxPendingBytes = 4 << 20

// pendingUpdate is what a worker has said, and is yet to be stored.
type pendingUpdate struct {
	update     *task.WorkerUpdate // nil if there is nothing
	size       int
	lostEvents int  // not yet counted in the record
	answerCut  bool // part of the present answer is lost
}

func (s *pendingUpdate) waiting() bool { return s.update != nil }

func (s *pendingUpdate) full() bool { return s.size >= maxPendingBytes }

func (s *pendingUpdate) add(update task.WorkerUpdate) {
	s.answerCut = s.answerCut && !update.NewAnswer
	if s.full() {
		s.lostEvents += len(update.Events)
		update.Events = nil
		if !update.NewAnswer { // a whole answer takes the place of the one that waits
			s.answerCut = s.answerCut || len(update.Answer) > 0
			update.Answer = nil
		}
	}
	if s.update == nil {
		s.update = &task.WorkerUpdate{}
	}
	s.update.Merge(&update)
	s.size += sizeOf(&update)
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
func (s *pendingUpdate) replay(record *task.Record) {
	if s.waiting() && s.update.Conversation != "" {
		record.Worker.Conversation = s.update.Conversation
	}
}

func (s *pendingUpdate) store(tx *Tx, record *task.Record) error {
	if !s.waiting() {
		return nil
	}
	record.Worker.DroppedEvents += s.lostEvents
	return tx.Apply(record, s.update, tx.Now.Time)
}

// storeLoss stores only what the record itself holds, and counts the events.
func (s *pendingUpdate) storeLoss(tx *Tx, record *task.Record) {
	if s.waiting() {
		record.Worker.DroppedEvents += s.lostEvents + len(s.update.Events)
		record.Worker.Apply(s.update, tx.Now.Time)
	}
}

// hasAnswer reports whether some of the answer waits.
func (s *pendingUpdate) hasAnswer() bool {
	return s.waiting() && (len(s.update.Answer) > 0 || s.update.NewAnswer)
}

// clear follows the commit of store or, if lost is set, of storeLoss.
func (s *pendingUpdate) clear(lost bool) {
	*s = pendingUpdate{answerCut: s.answerCut || lost && s.hasAnswer()}
}
