package commands

import (
	"context"
	"slices"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

type startOptions struct {
	*env
	selection exec.Selection
	dryRun    bool
}

func startVerb(e *env) *cli.Verb {
	o := &startOptions{env: e}
	return &cli.Verb{
		Name: "start", Group: groupQueues, Args: "[FLAGS] [TASK...]", MaxArgs: cli.Many,
		Flags:        slices.Concat(option.Set{dryRunFlag(&o.dryRun)}, selectorFlags(&o.selection.Selector)),
		TaskStatuses: []task.Status{task.Queued},
		Summary:      "Release tasks that are held or delayed",
		Details:      "It prints their ids. They still wait for their dependencies, slots and leases.",
		Example:      "tasks run --hold --name deploy -- ./deploy.sh\ntasks start deploy\ntasks start --queue gpu",
		Run:          e.selecting(&o.selection.Selector, o.run),
	}
}

func (o *startOptions) run(_ context.Context, m *exec.Manager, refs []string) error {
	o.selection.Refs = refs
	if o.selection.IsBlank() {
		return fault.Invalidf("start needs tasks, or flags that select some").Hintf("to run a command: tasks run -- COMMAND; to unpause a queue: tasks queue start QUEUE")
	}
	tasks, err := m.Start(o.selection, o.dryRun)
	if o.selection.IsSingle() && len(tasks) == 1 && !o.dryRun {
		return showPartial(o.printer, tasks[0], err, func() {
			o.printIDs(tasks)
			o.noteIfQueued(tasks[0])
		})
	}
	return o.showChanged(tasks, o.dryRun, err, func() { o.printIDs(tasks) })
}
