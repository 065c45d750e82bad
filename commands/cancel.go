package commands

import (
	"context"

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
	selection  exec.Selection
	all, force bool
}

func cancelVerb(e *env) *cli.Verb {
	o := &cancelOptions{env: e, CancelOptions: exec.CancelOptions{Grace: units.Unset}}
	return &cli.Verb{
		Name: "cancel", Group: groupEveryday, Args: "[FLAGS] [TASK...]", MaxArgs: cli.Many,
		Flags: append(option.Set{
			{Name: "all", Usage: "stop all your active tasks; inside a task, its descendants", Value: option.Switch(&o.all)},
			{Name: "grace", Arg: "DURATION", Usage: "time between TERM and KILL, instead of the task's own", Value: option.Duration(&o.Grace)},
			{Name: "force", Usage: "KILL at once", Value: option.Switch(&o.force)},
			{Name: "no-wait", Usage: "return as soon as the request is stored", Value: option.Switch(&o.NoWait)},
			{Name: "if-active", Usage: "a task that has already finished is no error", Value: option.Switch(&o.IfActive)},
			dryRunFlag(&o.DryRun),
		}, selectorFlags(&o.selection.Selector)...),
		TaskStatuses: []task.Status{task.Queued, task.Running},
		Summary:      "Stop tasks, their descendants, and every process that they started",
		Details: "It returns when the processes are gone and the outcome is stored, and prints the ids that it stopped.\n" +
			"Name the tasks, select them, or give --all. A set is stopped at once, so none of it starts on the way.\n" +
			"A script that uses --all should set TASKS_OWNER, so that it reaches only its own tasks.",
		Example: "tasks cancel web\ntasks cancel --queue gpu --dry-run\ntasks cancel --all --grace 2s",
		Run:     e.selecting(&o.selection.Selector, o.run),
	}
}

func (o *cancelOptions) run(ctx context.Context, m *exec.Manager, refs []string) error {
	o.selection.Refs = refs
	if o.all && len(refs) > 0 || !o.all && o.selection.IsBlank() {
		return fault.Invalidf("cancel needs either tasks or --all, or flags that select tasks").
			Hintf("try: tasks cancel TASK..., tasks cancel --queue QUEUE, or tasks cancel --all")
	}
	if o.force {
		o.Grace = 0
	}
	var err error
	var done *exec.Cancellation
	if o.all {
		done, err = m.CancelAll(ctx, o.selection.Selector, o.CancelOptions)
	} else {
		done, err = m.Cancel(ctx, o.selection, o.CancelOptions)
	}
	return o.showCancellation(done, err)
}
