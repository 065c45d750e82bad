package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

func signalVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "signal", Group: groupSteering, Args: "TASK SIGNAL", MinArgs: 2, MaxArgs: 2,
		TaskStatuses: []task.Status{task.Running},
		Summary:      "Send a signal to a running task",
		Details: "It goes to the command's process group. STOP and CONT pause and continue all of the task's processes;\n" +
			"the deadline runs on meanwhile.",
		Example: "tasks signal web HUP\ntasks signal build STOP",
		Run: e.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
			sig, err := proc.ParseSignal(args[1])
			if err != nil {
				return err
			}
			t, err := m.Signal(ctx, args[0], sig)
			if err != nil {
				return err
			}
			return show(e.printer, t, silent)
		}),
	}
}
