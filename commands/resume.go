package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type resumeOptions struct {
	submitter
	id      string
	timeout units.Duration
}

func resumeVerb(e *env) *cli.Verb {
	o := &resumeOptions{submitter: newSubmitter(e), timeout: units.Unset}
	return &cli.Verb{
		Name: "resume", Group: groupAgents, Args: "[FLAGS] TASK [TEXT | -]", MinArgs: 1, MaxArgs: cli.Many,
		Flags: option.Set{
			o.waitFlag(), request.IDOption(&o.id),
			{Name: "timeout", Arg: "DURATION", Usage: "its deadline, instead of the earlier task's", Value: option.Duration(&o.timeout)},
		},
		TaskStatuses: []task.Status{task.Completed, task.Failed, task.Cancelled},
		Summary:      "Continue a finished task as a new one",
		Details: "The new task has a fresh deadline, the same conversation and the same scratch directory.\n" +
			"TEXT is an agent's next prompt, or a command's first message.",
		Example: "tasks resume review 'now check the tests too'",
		Run:     e.managed(o.run),
	}
}

func (o *resumeOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	text, err := o.readText(args[1:], "text", task.MaxPromptBytes)
	if err != nil {
		return err
	}
	req, err := m.Resume(args[0], text)
	if err != nil {
		return err
	}
	req.ID = o.id
	if o.timeout != units.Unset {
		req.Timeout = o.timeout
	}
	return o.submit(ctx, m, []*request.Request{req})
}
