package engine

import (
	"os"
	"slices"

	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// AnswerApproval stores the one answer of an approval, and tells the task's supervisor.
func (tx *Tx) AnswerApproval(record *task.Record, id string, answer task.Answer) (task.Approval, error) {
	approval, err := record.AnswerApproval(id, answer)
	if err != nil {
		return approval, err
	}
	tx.Wake(record.Key())
	var update task.WorkerUpdate
	update.Add(task.NewEvent(task.EventApprovalAnswered, approval))
	return approval, tx.Apply(record, &update, tx.Now.Time)
}

// CallerIsWithin reports whether this process belongs to a task or to one of its descendants. It
// asks the process tree too, because some agents strip the environment of what they start.
func (e *Engine) CallerIsWithin(record *task.Record) bool {
	family := append(e.Finder().Descendants(record.Key()), record)
	enclosing := e.Enclosing(record.Owner)
	ancestors := proc.Ancestors()
	return slices.ContainsFunc(family, func(member *task.Record) bool {
		switch {
		case member.ID == enclosing:
			return true
		case member.Run == nil:
			return false
		case slices.Contains(os.Environ(), runMark(e.root.Tag(), member.Key(), member.Run.Token)):
			return true
		}
		return member.Run.Space.Is(e.here) && slices.Contains(ancestors, member.Run.Process)
	})
}
