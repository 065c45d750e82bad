package engine

import (
	"errors"

	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// findMember returns the task that has done a request's part of its group, or is doing it.
// Failing that, the request is to supersede the earlier tries, and to wait for any that is still
// being stopped.
func (a *admitter) findMember(r *request.Request) (*task.Record, error) {
	if !r.Enrolled {
		return nil, nil
	}
	var active *task.Record
	var stopping []task.Dependency
	var failed []request.Try
	for _, ref := range a.Tries(task.FileName(a.caller.Owner), r.Group, r.Member) {
		record, err := a.Load(ref.Key)
		switch {
		case errors.Is(err, taskfs.ErrNoTask):
		case err != nil: // it may have completed
			return nil, err
		case !isTryAt(r, record):
		case record.Status == task.Completed:
			return record, nil
		case !record.Status.Active():
			failed = append(failed, request.Try{ID: record.ID, Seq: record.Seq})
		case record.Stop != nil && record.Stop.Origin != task.OriginDeadline:
			stopping = append(stopping, task.Dependency{ID: record.ID, Any: true})
			failed = append(failed, request.Try{ID: record.ID, Seq: record.Seq})
		default:
			active = record
		}
	}
	if active != nil {
		return active, nil
	}
	r.After = append(stopping, r.After...)
	r.Supersedes = failed
	return nil, nil
}

func isTryAt(r *request.Request, record *task.Record) bool {
	return r.Enrolled && record.Group == r.Group && record.Member == r.Member
}

// resumes tells an answer from the group from a replay for an id or a name. A group runs a
// failure anew, so one that comes back was replayed for its id.
func resumes(r *request.Request, answer *task.Record) bool {
	return isTryAt(r, answer) && (answer.Status.Active() || answer.Status == task.Completed)
}

// resizeGroupQueue gives the queue that a group already has the slots that a new run asks for.
func (a *admitter) resizeGroupQueue(r *request.Request) error {
	queue := a.queues[r.Queue]
	if a.intent.Continues || !r.Enrolled || !r.InGroupQueue() || !queue.Transient || queue.Slots == r.Jobs {
		return nil
	}
	shrinks := r.Jobs < queue.Slots
	queue.Slots = r.Jobs
	if err := queue.Check(); err != nil {
		return err
	}
	if err := queue.CheckWeight(r.Queue, r.Weight); err != nil {
		return err
	}
	if shrinks {
		if err := a.CheckQueuedFit(r.Queue, queue.Slots); err != nil {
			return err
		}
	}
	return a.PutQueue(r.Queue, queue)
}
