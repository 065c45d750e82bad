package commands

import (
	"tasks/exec"
	"tasks/taskfs/task"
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

// noteIfQueued is for a task that its user expects to be running.
func (p *printer) noteIfQueued(t *exec.Task) {
	if t.Status == task.Queued {
		p.note("task %s waits for %s", t.ID, t.WaitingFor)
	}
}

// noteHeld says, as a wait begins, that it will last until someone acts.
func (p *printer) noteHeld(tasks []*exec.Task) {
	var held []string
	for _, t := range tasks {
		if t.Held {
			held = append(held, t.ID)
		}
	}
	switch {
	case len(held) == 1:
		p.note("task %s is held, and waits for: tasks start %[1]s", held[0])
	case len(held) > 1:
		p.note("%d tasks are held, and wait for tasks start; the first is %s", len(held), held[0])
	}
}
