package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/taskfs/task"
)

func rmVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "rm", Group: groupUpkeep, Args: "TASK...", MinArgs: 1, MaxArgs: cli.Many,
		TaskStatuses: []task.Status{task.Completed, task.Failed, task.Cancelled},
		Summary:      "Remove finished tasks",
		Details:      "It prints the ids that it removed. A task that an active one still needs is refused.",
		Example:      "tasks rm build",
		Run: e.managed(func(_ context.Context, m *exec.Manager, args []string) error {
			removal, err := m.Remove(args)
			return e.showRemoval(removal, err)
		}),
	}
}
