package commands

import (
	"context"

	"tasks/exec"
	"tasks/exec/request"
)

func (a *app) restartVerb() *verb {
	var options submitOptions
	var id string
	return &verb{
		name: "restart", group: groupSteering, args: "[FLAGS] TASK", least: 1, most: 1, flags: []*option{options.waitFlag(), idFlag(&id)},
		summary: "Run a finished task's command again, as a new task",
		details: "It keeps the task's flags, except its parent, dependencies, start time and bound process,\n" +
			"and gets your present environment.",
		example: "tasks restart build --wait",
		run: a.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
			req, err := m.Restart(args[0])
			if err != nil {
				return err
			}
			req.ID = id
			return a.submit(ctx, m, []*request.Request{req}, options)
		}),
	}
}
