package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/task"
)

type restartOptions struct {
	submitter
	id string
}

func restartVerb(e *env) *cli.Verb {
	o := &restartOptions{submitter: submitter{env: e}}
	return &cli.Verb{
		Name: "restart", Group: groupSteering, Args: "[FLAGS] TASK", MinArgs: 1, MaxArgs: 1, Flags: option.Set{o.waitFlag(), request.IDOption(&o.id)},
		TaskStatuses: []task.Status{task.Completed, task.Failed, task.Cancelled},
		Summary:      "Run a finished task's command again, as a new task",
		Details: "It keeps the task's flags, except its parent, dependencies, start time and bound process,\n" +
			"and gets your present environment.",
		Example: "tasks restart build --wait",
		Run:     e.managed(o.run),
	}
}

func (o *restartOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	req, err := m.Restart(args[0])
	if err != nil {
		return err
	}
	req.ID = o.id
	return o.submit(ctx, m, []*request.Request{req})
}
