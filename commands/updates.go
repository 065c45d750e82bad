package commands

import (
	"context"
	"slices"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/commands/setup"
	"tasks/exec"
	"tasks/exec/request/option"
)

type updatesOptions struct {
	*env
	query exec.UpdateOptions
	wait  optionalWait
	hook  *setup.Agent
}

func updatesVerb(e *env) *cli.Verb {
	o := &updatesOptions{env: e}
	return &cli.Verb{
		Name: "updates", Group: groupAgents, Args: "[FLAGS]",
		Flags: slices.Concat(o.wait.flags("wait for a task to finish if none has"), option.Set{
			{Name: "peek", Usage: "leave them to be reported again", Value: option.Switch(&o.query.Peek)},
			{Name: "hook", Arg: "PROGRAM", Usage: "answer as a hook of claude, codex or gemini; inside a task, only of its children", Value: option.Parsed(option.KindText, &o.hook, setup.Find)},
		}),
		Summary: "Report each finished task once, in a few lines",
		Details: "It tells of up to 50 tasks that no wait, run --wait or updates has told of, and prints nothing if there is none.",
		Example: "tasks updates --wait --timeout 5m",
		Run:     o.run,
	}
}

func (o *updatesOptions) run(ctx context.Context, args []string) error {
	if o.hook != nil {
		return o.runAsHook(ctx, args)
	}
	return o.managed(o.list)(ctx, args)
}

func (o *updatesOptions) list(ctx context.Context, m *exec.Manager, _ []string) error {
	return o.report(ctx, m, func(updates *exec.Updates) error {
		return showNow(o.printer, updates, func() { render.Updates(o.out, updates) })
	})
}

func (o *updatesOptions) report(ctx context.Context, m *exec.Manager, tell func(*exec.Updates) error) error {
	ctx, release := o.wait.bound(ctx)
	defer release()
	o.query.Wait = o.wait.wanted()
	return m.Updates(ctx, o.query, tell)
}
