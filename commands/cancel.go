package commands

import (
	"context"
	"strings"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type cancelOptions struct {
	*env
	exec.CancelOptions
	all, force bool
}

func cancelVerb(e *env) *cli.Verb {
	o := &cancelOptions{env: e, CancelOptions: exec.CancelOptions{Grace: units.Unset}}
	return &cli.Verb{
		Name: "cancel", Group: groupEveryday, Args: "[FLAGS] TASK... | --all", MaxArgs: cli.Many,
		Flags: option.Set{
			{Name: "all", Usage: "stop all your active tasks; inside a task, its descendants", Value: option.Switch(&o.all)},
			{Name: "grace", Arg: "DURATION", Usage: "time between TERM and KILL, instead of the task's own", Value: option.Duration(&o.Grace)},
			{Name: "force", Usage: "KILL at once", Value: option.Switch(&o.force)},
			{Name: "no-wait", Usage: "return as soon as the request is stored", Value: option.Switch(&o.NoWait)},
			{Name: "if-active", Usage: "a task that has already finished is no error", Value: option.Switch(&o.IfActive)},
		},
		TaskStatuses: []task.Status{task.Queued, task.Running},
		Summary:      "Stop tasks, their descendants, and every process that they started",
		Details: "It returns when the processes are gone and the outcome is stored, and prints the ids that it stopped.\n" +
			"A script that uses --all should set TASKS_OWNER, so that it reaches only its own tasks.",
		Example: "tasks cancel web\ntasks cancel --all --grace 2s",
		Run:     e.managed(o.run),
	}
}

func (o *cancelOptions) run(ctx context.Context, m *exec.Manager, refs []string) error {
	if o.all == (len(refs) > 0) {
		return fault.Invalidf("cancel needs either tasks or --all").Hintf("usage: tasks cancel TASK..., or tasks cancel --all")
	}
	if o.force {
		o.Grace = 0
	}
	var err error
	var done *exec.Cancellation
	if o.all {
		done, err = m.CancelAll(ctx, o.CancelOptions)
	} else {
		done, err = m.Cancel(ctx, refs, o.CancelOptions)
	}
	if warning := done.PersistenceWarning; warning != nil {
		for _, failure := range warning.Failures {
			o.note("warning: task %s was stopped, but that could not be stored yet: %s", failure.ID, failure.Error)
		}
	}
	if err != nil && !done.Cancelled {
		return err
	}
	return showPartial(o.printer, done, err, func() {
		if done.Replayed {
			o.note("replayed: already stopping, and the first request stands")
		}
		if done.Cancelled {
			o.println(strings.Join(done.CancelledIDs, "\n"))
		}
	})
}
