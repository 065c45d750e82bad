package engine

import (
	"tasks/taskfs/task"
)

// AnswerApproval stores the one answer of an approval, and tells the task's supervisor.
func (tx *Tx) AnswerApproval(record *task.Record, id string, answer task.Answer) (task.Approval, error) {
	approval, err := record.AnswerApproval(id, answer)
	if err != nil {
		return approval, err
	}
	tx.Runtime().Wake(record.Key())
	var update task.WorkerUpdate
	update.Add(task.NewEvent(task.EventApprovalAnswered, approval))
	return approval, tx.Worker().Apply(record, &update, tx.Now.Time)
}
