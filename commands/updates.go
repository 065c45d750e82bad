package commands

import (
	"context"
	"slices"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request/option"
)

type updatesOptions struct {
	*env
	query exec.UpdateOptions
	wait  optionalWait
}

func updatesVerb(e *env) *cli.Verb {
	o := &updatesOptions{env: e}
	return &cli.Verb{
		Name: "updates", Group: groupAgents, Args: "[FLAGS]",
		Flags: slices.Concat(o.wait.flags("wait for a task to finish if none has"), option.Set{
			{Name: "peek", Usage: "leave them to be reported again", Value: option.Switch(&o.query.Peek)},
		}),
		Summary: "Report each finished task once, in a few lines",
		Details: "It tells of up to 50 tasks that no wait, run --wait or updates has told of, and prints nothing if there is none.",
		Example: "tasks updates --wait --timeout 5m",
		Run:     e.managed(o.run),
	}
}

func (o *updatesOptions) run(ctx context.Context, m *exec.Manager, _ []string) error {
	ctx, release := o.wait.bound(ctx)
	defer release()
	o.query.Wait = o.wait.wanted()
	return m.Updates(ctx, o.query, func(updates *exec.Updates) error {
		return showNow(o.printer, updates, func() { render.Updates(o.out, updates) })
	})
}
