package commands

import (
	"context"
	"time"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type pruneOptions struct {
	*env
	prune exec.PruneOptions
}

func pruneVerb(e *env) *cli.Verb {
	o := &pruneOptions{env: e, prune: exec.PruneOptions{OlderThan: units.Duration(7 * 24 * time.Hour)}}
	return &cli.Verb{
		Name: "prune", Group: groupUpkeep, Args: "[FLAGS]",
		Flags: option.Set{
			{Name: "older-than", Arg: "DURATION", Usage: "only tasks that finished this long ago (default 7d)", Value: option.Duration(&o.prune.OlderThan)},
			{Name: "status", Arg: "STATUS", Usage: "only tasks with this status", Value: statuses(&o.prune.Statuses, task.Completed, task.Failed, task.Cancelled)},
			{Name: "all-owners", Usage: "prune every owner's tasks", Value: option.Switch(&o.prune.AllOwners)},
			dryRunFlag(&o.prune.DryRun),
		},
		Summary: "Remove old finished tasks",
		Details: "It prints the ids that it removed, and leaves any task that an active one still needs.",
		Example: "tasks prune --older-than 1d --status completed",
		Run:     e.managed(o.run),
	}
}

func (o *pruneOptions) run(_ context.Context, m *exec.Manager, _ []string) error {
	o.prune.Progress = o.countProgress("removing")
	removal, err := m.Prune(o.prune)
	o.meter.Stop()
	return o.showRemoval(removal, err)
}
