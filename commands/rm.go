package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/task"
)

type rmOptions struct {
	*env
	exec.RemoveOptions
	selection exec.Selection
}

func rmVerb(e *env) *cli.Verb {
	o := &rmOptions{env: e}
	return &cli.Verb{
		Name: "rm", Group: groupUpkeep, Args: "[FLAGS] [TASK...]", MaxArgs: cli.Many,
		Flags:        append(option.Set{dryRunFlag(&o.DryRun)}, selectorFlags(&o.selection.Selector)...),
		TaskStatuses: []task.Status{task.Completed, task.Failed, task.Cancelled},
		Summary:      "Remove finished tasks",
		Details: "It prints the ids that it removed. A task that is active, or that an active one still needs, is refused\n" +
			"if it is named, and passed over in a set.",
		Example: "tasks rm build\ntasks rm --status cancelled --queue gpu",
		Run:     e.selecting(&o.selection.Selector, o.run),
	}
}

func (o *rmOptions) run(_ context.Context, m *exec.Manager, refs []string) error {
	o.selection.Refs = refs
	if o.selection.IsBlank() {
		return errNoTasks("rm", "--status cancelled")
	}
	if o.selection.IsSet() {
		o.Progress = o.countProgress("removing")
	}
	removal, err := m.Remove(o.selection, o.RemoveOptions)
	o.meter.Stop()
	return o.showRemoval(removal, err)
}
