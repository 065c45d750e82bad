package commands

import (
	"cmp"
	"context"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/units"
)

func (a *app) updatesVerb() *verb {
	var options exec.UpdateOptions
	timeout := units.Duration(units.Unset)
	return &verb{
		name: "updates", group: groupAgents, args: "[FLAGS]",
		flags: []*option{
			{name: "wait", usage: "wait for a task to finish if none has", set: into(&options.Wait, parseBool)},
			timeoutFlag(&timeout),
			{name: "peek", usage: "leave them to be reported again", set: into(&options.Peek, parseBool)},
		},
		summary: "Report each finished task once, in a few lines",
		details: "It tells of up to 50 tasks that no wait, run --wait or updates has told of, and prints nothing if there is none.",
		example: "tasks updates --wait --timeout 5m",
		run: a.managed(func(ctx context.Context, m *exec.Manager, _ []string) error {
			ctx, release := exec.WithTimeout(ctx, timeout)
			defer release()
			options.Wait = options.Wait || timeout != units.Unset
			return m.Updates(ctx, options, func(updates *exec.Updates) error {
				return cmp.Or(show(a, updates, func() { render.Updates(a.out, updates) }), a.out.Flush())
			})
		}),
	}
}
