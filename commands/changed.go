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
