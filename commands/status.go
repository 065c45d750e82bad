package commands

import (
	"context"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
)

func (a *app) statusVerb() *verb {
	list := newLsOptions()
	return &verb{
		name: "status", group: groupEveryday, args: "[TASK]", most: 1, flags: list.flags,
		summary: "Show one task",
		details: "A task is named by its id, its name, or the first four or more characters of a generated id.\n" +
			"The exit code is 0 whatever the task's status. With no task this is ls, and takes its flags.",
		example: "tasks status web\ntasks status web --field result.exit_code",
		run: a.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
			if len(args) == 0 {
				return a.runLs(ctx, m, list)
			}
			for _, flag := range list.flags {
				if flag.given {
					return fault.Invalidf("--%s is for a list, and cannot be used with a task", flag.name)
				}
			}
			t, err := m.Status(args[0])
			if err != nil {
				return err
			}
			return show(a, t, func() { render.Status(a.out, a.screen(), t, time.Now()) })
		}),
	}
}
