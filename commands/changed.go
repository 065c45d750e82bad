package commands

import (
	"tasks/exec"
)

// changedTasks is the JSON of a verb that changes several tasks.
type changedTasks struct {
	Tasks  []*exec.Task `json:"tasks"`
	DryRun bool         `json:"dry_run"`
}

// showChanged shows the tasks that a verb has changed, or would, and the failure of the rest.
func (p *printer) showChanged(tasks []*exec.Task, dryRun bool, failure error, text func()) error {
	if failure != nil && len(tasks) == 0 {
		return failure
	}
	return showPartial(p, changedTasks{append([]*exec.Task{}, tasks...), dryRun}, failure, text)
}

func (p *printer) showCancellation(done *exec.Cancellation, err error) error {
	if warning := done.PersistenceWarning; warning != nil {
		for _, failure := range warning.Failures {
			p.note("warning: task %s was stopped, but that could not be stored yet: %s", failure.ID, failure.Error)
		}
	}
	if err != nil && done.CancelledCount == 0 {
		return err
	}
	return showPartial(p, done, err, func() {
		if done.Replayed {
			p.note("replayed: already stopping, and the first request stands")
		}
		for _, id := range done.CancelledIDs {
			p.println(id)
		}
	})
}

func (p *printer) showRemoval(removal *exec.Removal, failure error) error {
	if failure != nil && removal.RemovedCount == 0 {
		return failure
	}
	return showPartial(p, removal, failure, func() {
		for _, id := range removal.RemovedIDs {
			p.println(id)
		}
	})
}
