package commands

import (
	"context"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

func (a *app) pruneVerb() *verb {
	options := exec.PruneOptions{OlderThan: units.Duration(7 * 24 * time.Hour)}
	return &verb{
		name: "prune", group: groupUpkeep, args: "[FLAGS]",
		flags: []*option{
			{name: "older-than", value: "DURATION", usage: "only tasks that finished this long ago (default 7d)", set: into(&options.OlderThan, units.ParseDuration)},
			{name: "status", value: "STATUS", usage: "only tasks with this status (repeatable)", set: statuses(&options.Statuses, task.Completed, task.Failed, task.Cancelled)},
			{name: "all-owners", usage: "prune every owner's tasks", set: into(&options.AllOwners, parseBool)},
			{name: "dry-run", usage: "only print what would be removed", set: into(&options.DryRun, parseBool)},
		},
		summary: "Remove old finished tasks",
		details: "It prints the ids that it removed, and leaves any task that an active one still needs.",
		example: "tasks prune --older-than 1d --status completed",
		run: a.managed(func(_ context.Context, m *exec.Manager, _ []string) error {
			options.Progress = a.countProgress("choosing", "removing")
			removal, err := m.Prune(options)
			a.meter.Stop()
			return a.showRemoval(removal, err)
		}),
	}
}
