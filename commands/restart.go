package commands

import (
	"context"
	"slices"
	"strings"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

type restartOptions struct {
	submitter
	exec.RestartOptions
}

func restartVerb(e *env) *cli.Verb {
	o := &restartOptions{submitter: newSubmitter(e)}
	flags := option.Set{
		{Name: "force", Short: 'f', Usage: "stop a running task first, as for any service, and keep its environment", Value: option.Switch(&o.Force)},
		{Name: "failed", Usage: "take the failed tasks that have not been restarted", Excludes: []string{"status", "active"}, Value: option.Switch(&o.Failed)},
		o.waitFlag(), request.IDOption(&o.ID), dryRunFlag(&o.DryRun),
	}
	return &cli.Verb{
		Name: "restart", Group: groupSteering, Args: "[FLAGS] [TASK...]", MaxArgs: cli.Many, Flags: slices.Concat(flags, selectorFlags(&o.Selector)),
		TaskStatuses: []task.Status{task.Running, task.Completed, task.Failed, task.Cancelled},
		Summary:      "Run tasks again, as new ones, and print their ids",
		Details: "A new task has the flags and the input of the old. It gets your present environment, unless\n" +
			"the old one is still running, or was run with --keep-env.",
		Example: "tasks restart build --wait\ntasks restart -f web\ntasks restart --failed --queue gpu",
		Run:     e.selecting(&o.Selector, o.run),
	}
}

func (o *restartOptions) run(ctx context.Context, m *exec.Manager, refs []string) error {
	o.Refs = refs
	if err := o.check(); err != nil {
		return err
	}
	o.isBatch = !o.IsSingle()
	if o.DryRun {
		return o.printDryRun(m)
	}
	return o.submitWith(ctx, m, func(intent exec.Intent) (*exec.Submission, error) {
		submission, err := m.Restart(o.RestartOptions, intent)
		if err != nil {
			return nil, err
		}
		o.noteChanges(submission)
		o.noteDropped(submission)
		o.noteLeftBehind(m, submission)
		if !o.wait {
			o.awaitSuccessors(ctx, m, submission)
		}
		return submission, nil
	})
}

func (o *restartOptions) check() error {
	switch {
	case o.IsBlank() && !o.Failed:
		return errNoTasks("restart", "@, or tasks restart --failed")
	case o.Failed && len(o.Refs) > 0:
		return fault.Invalidf("--failed selects the tasks itself, so none can be named")
	case o.ID != "" && !o.IsSingle():
		return fault.Invalidf("--id is for the restart of one named task")
	}
	return nil
}

// printDryRun prints the tasks that would be restarted.
func (o *restartOptions) printDryRun(m *exec.Manager) error {
	submission, err := m.Restart(o.RestartOptions, exec.Intent{})
	if err != nil {
		return err
	}
	var tasks []*exec.Task
	for _, admission := range submission.Admissions {
		if admission.Admission == exec.Admitted {
			tasks = append(tasks, admission.Restarts)
		}
	}
	o.noteChanges(submission)
	return o.showChanged(tasks, true, submission.Refusal, func() { o.printIDs(tasks) })
}

// noteChanges names each task that leaves its sandbox, and once each program that is not the one
// that ran before.
func (o *restartOptions) noteChanges(submission *exec.Submission) {
	noted := map[task.ProgramChange]bool{}
	for _, admission := range submission.Admissions {
		if admission.LeavesSandbox() {
			o.note("task %s ran in a sandbox or container, and its restart is confined differently", admission.Restarts.ID)
		}
		for _, change := range admission.ProgramChanges() {
			if !noted[change] {
				noted[change] = true
				o.note("%s is another program now: %s, where task %s ran %s", change.Name, change.File, admission.Restarts.ID, change.Was)
			}
		}
	}
}

func (o *restartOptions) noteLeftBehind(m *exec.Manager, submission *exec.Submission) {
	if !o.Failed {
		return
	}
	left, err := m.LeftBehind(o.Selector, submission)
	if err != nil {
		o.warn(err) // the restart is stored, and goes on
	}
	if len(left.Tasks) == 0 {
		return
	}
	// A restart alone would run them even if what they need has failed again by then.
	var steps []string
	if len(left.ToComplete) > 0 {
		steps = append(steps, "tasks wait "+strings.Join(left.ToComplete, " "))
	}
	for _, id := range left.ToBeReady {
		steps = append(steps, "tasks wait --ready "+id)
	}
	steps = append(steps, "tasks restart "+strings.Join(left.Tasks, " "))
	o.note("the tasks that these failures cancelled are not restarted; to run them if the new ones succeed: %s", strings.Join(steps, " && "))
}

func (o *restartOptions) noteDropped(submission *exec.Submission) {
	for _, admission := range submission.Admissions {
		for _, id := range admission.Dropped {
			o.note("task %s does not wait for %s: that dependency of %s was never met, and is dropped", admission.ID, id, admission.Restarts.ID)
		}
	}
}

// awaitSuccessors returns when the tasks that were running are gone, and says if a single one's
// successor could not start then.
func (o *restartOptions) awaitSuccessors(ctx context.Context, m *exec.Manager, submission *exec.Submission) {
	if err := m.Waits.AwaitStopped(ctx, submission); err != nil {
		o.warn(err) // the restart is stored, and goes on
	}
	if o.IsSingle() && !submission.Admissions[0].LeftQueued() {
		m.Refresh(submission)
		o.noteIfQueued(submission.Admissions[0].Task)
	}
}
