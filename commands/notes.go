package commands

import (
	"fmt"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// The notes that several verbs make of tasks.

func (p *printer) noteAdmissions(admissions []exec.Admission) {
	for _, admission := range admissions {
		if admission.Resumed() { // these are counted instead
			continue
		}
		if admission.LeftQueued() {
			p.note("task %s has not started yet, so it is left as it is", admission.ID)
			continue
		}
		if admission.Admission == exec.Replayed {
			p.note("replayed: task %s already exists (%s), so nothing was started", admission.ID, admission.Status)
			continue
		}
		for _, dir := range admission.WidenedEdits() {
			p.note("--attach lets the agent of task %s edit all of %s, which is outside its directory", admission.ID, textutil.Quote(string(dir)))
		}
	}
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

// noteCaveats says what is easily missed of a finished task: it may have completed, while its real
// work was denied or killed.
func (p *printer) noteCaveats(t *exec.Task) {
	if t.Status == task.Completed && t.DeniedActions > 0 { // the note of a failure counts them
		p.note("task %s completed, but tried %s", t.ID, render.DeniedActions(t.DeniedActions))
	}
	switch n := t.Result.LeftoversKilled; {
	case n == 1:
		p.note("task %s: 1 leftover process was killed when its command exited; --keep-orphans leaves it", t.ID)
	case n > 1:
		p.note("task %s: %d leftover processes were killed when its command exited; --keep-orphans leaves them", t.ID, n)
	}
}

func (p *printer) noteRestarted(next *exec.Task) {
	p.note("%s was restarted as task %s", next.Name, next.ID)
}

func (p *printer) noteApproval(t *exec.Task) {
	p.note("task %s asks: %s", t.ID, t.Approval.Subject())
	p.note("answer with: %s", t.Approval.Commands(t.ID))
}

// noteApprovalsOnce returns what a wait calls for a task that asks, however often it finds it so.
func (p *printer) noteApprovalsOnce() func(*exec.Task) {
	noted := map[string]bool{}
	return func(t *exec.Task) {
		if !noted[t.Approval.ID] {
			noted[t.Approval.ID] = true
			p.noteApproval(t)
		}
	}
}

func (p *printer) noteFailure(t *exec.Task) {
	switch {
	case t.Status == task.Completed:
	case t.Stop != nil && t.Stop.Reason != "":
		p.note("task %s %s: %s", t.ID, render.Outcome(t), t.Stop.Reason)
	default:
		p.note("task %s %s", t.ID, render.Outcome(t))
	}
}

func (p *printer) noteGap(gap tasklog.Gap) {
	if p.out.Flush() == nil {
		p.note("%s", gapText(gap))
	}
}

func gapText(gap tasklog.Gap) string {
	return fmt.Sprintf("%d bytes (%s) of output are missing here: %s", gap.Bytes, units.Size(gap.Bytes), gap.Cause)
}
