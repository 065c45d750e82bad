package exec

import (
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Answered is the JSON of approve and deny.
type Answered struct {
	ID       string        `json:"task_id"`
	Approval task.Approval `json:"approval"`
	Waiting  int           `json:"waiting"` // how many more of its approvals have no answer
}

// Answer gives one of a task's approvals its answer: the one with the given id, or else the
// oldest, provided that it was waiting when the caller began.
func (s InboxService) Answer(ref, approvalID string, answer task.Answer, began time.Time) (*Answered, error) {
	key, err := s.resolve(ref)
	if err != nil {
		return nil, err
	}
	t, err := s.observe(key)
	if err != nil {
		return nil, err
	}
	if s.engine.CallerIsWithin(t.record) {
		return nil, fault.Refusedf("task %s cannot be answered from inside it or its descendants", t.ID).Hintf("whoever started it must answer")
	}
	// The choice is made before the wait for the lock, so that the loser of a race does not
	// answer the agent's next request unseen.
	if approvalID == "" {
		if t.Approval == nil {
			return nil, s.nothingToAnswer(t)
		}
		if t.Approval.At.After(began) {
			return nil, fault.Refusedf("task %s has only just asked: %s", t.ID, t.Approval).
				Hintf("answer that with: %s", t.Approval.Commands(t.ID))
		}
		approvalID = t.Approval.ID
	}
	answered := &Answered{ID: t.ID}
	err = s.onKey(key, func(tx *engine.Tx, record *task.Record) (err error) {
		answered.Approval, err = tx.AnswerApproval(record, approvalID, answer)
		answered.Waiting = len(record.Unanswered())
		return err
	})
	if err != nil {
		return nil, err
	}
	return answered, nil
}

func (s InboxService) nothingToAnswer(t *Task) error {
	if !t.Status.Active() {
		return fault.Refusedf("task %s is %s, so it has nothing to answer", t.ID, t.Status)
	}
	if len(t.record.Worker.Approvals) > 0 { // whoever answered may have died before telling the supervisor
		s.root.Dir(t.key).Runtime().Notify(ipc.Notification{})
	}
	return fault.Refusedf("task %s is not waiting for an approval", t.ID).Hintf("wait for one with: tasks wait %s --until-idle", t.ID)
}

// showApproval puts the oldest unanswered approval, if there is one, before all else that the task does.
func (t *Task) showApproval() {
	open := t.record.Unanswered()
	if len(open) == 0 {
		return
	}
	t.Approval = &open[0]
	t.Activity = &task.Activity{Kind: task.ActivityApproval, Text: t.Approval.String(), At: t.Approval.At}
}

// showAsking calls show for each of the tasks that waits for an approval. It reads only the
// records of running agents.
func (s WaitService) showAsking(w *taskfs.Watcher, tasks []*Task, show func(*Task)) {
	agents := map[task.Key]bool{}
	for _, t := range tasks {
		if t.Agent != "" && t.Result == nil && w.MayHaveChanged(t.key) {
			agents[t.key] = true
		}
	}
	if len(agents) == 0 {
		return
	}
	for _, ref := range s.engine.Finder().RunningOf(s.ownerName()) {
		if !agents[ref.Key] {
			continue
		}
		t, err := s.observe(ref.Key)
		if err == nil && t.Approval != nil { // an error is the wait's to report
			show(t)
		}
	}
}
