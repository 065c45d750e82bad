package commands

import (
	"context"

	"tasks/exec"
	"tasks/exec/request"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type resumeOptions struct {
	submitOptions
	id      string
	timeout units.Duration
}

func (a *app) resumeVerb() *verb {
	o := &resumeOptions{timeout: units.Unset}
	return &verb{
		name: "resume", group: groupAgents, args: "[FLAGS] TASK [TEXT | -]", least: 1, most: many,
		flags: []*option{
			o.waitFlag(), idFlag(&o.id),
			{name: "timeout", value: "DURATION", usage: "its deadline, instead of the earlier task's", set: into(&o.timeout, units.ParseDuration)},
		},
		summary: "Continue a finished task as a new one",
		details: "The new task has a fresh deadline, the same conversation and the same scratch directory.\n" +
			"TEXT is an agent's next prompt, or a command's first message.",
		example: "tasks resume review 'now check the tests too'",
		run: a.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
			return a.runResume(ctx, m, o, args[0], args[1:])
		}),
	}
}

func (a *app) runResume(ctx context.Context, m *exec.Manager, o *resumeOptions, ref string, words []string) error {
	text, err := a.text(words, "text", task.MaxPromptBytes)
	if err != nil {
		return err
	}
	req, err := m.Resume(ref, text)
	if err != nil {
		return err
	}
	if req.ID = o.id; o.timeout != units.Unset {
		req.Timeout = o.timeout
	}
	return a.submit(ctx, m, []*request.Request{req}, o.submitOptions)
}
