package commands

import (
	"context"
	"time"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
)

func statusVerb(e *env) *cli.Verb {
	list := newLister(e)
	return &cli.Verb{
		Name: "status", Group: groupEveryday, Args: "[TASK]", MaxArgs: 1, Flags: list.flags,
		Summary: "Show one task",
		Details: "A task is named by its id, its name, the first four or more characters of a generated id, or @ for the newest.\n" +
			"The exit code is 0 whatever the task's status. With no task this is ls, and takes its flags.",
		Example: "tasks status web\ntasks status web --field result.exit_code",
		Run: e.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
			if len(args) == 0 {
				return list.run(ctx, m, nil)
			}
			for _, flag := range list.flags {
				if flag.Given() {
					return fault.Invalidf("--%s is for a list, and cannot be used with a task", flag.Name)
				}
			}
			t, err := m.Status(args[0])
			if err != nil {
				return err
			}
			return show(e.printer, t, func() { render.Status(e.out, e.screen(), t, time.Now()) })
		}),
	}
}
