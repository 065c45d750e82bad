package commands

import (
	"context"
	"math"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request/option"
)

type eventsOptions struct {
	*env
	query exec.EventQuery
}

func eventsVerb(e *env) *cli.Verb {
	o := &eventsOptions{env: e}
	return &cli.Verb{
		Name: "events", Group: groupSteering, Args: "[FLAGS] [TASK]", MaxArgs: 1,
		Flags: option.Set{
			{Name: "follow", Short: 'f', Usage: "go on until the task has settled", Value: option.Switch(&o.query.Follow)},
			{Name: "since", Arg: "SEQ", Usage: "only events after this one", Value: option.Number(&o.query.Since, 0, math.MaxInt)},
			{Name: "type", Arg: "TYPE", Usage: "only events of this type", Value: option.List(&o.query.Types, option.NotBlank)},
		},
		Summary: "Show a task's history",
		Details: "With no task it shows the newest, @.",
		Example: "tasks events web\ntasks events web -f --json --type turn.progress",
		Run:     e.managed(o.run),
	}
}

func (o *eventsOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	key, err := m.Resolve(orLast(args)[0])
	if err != nil {
		return err
	}
	screen := o.screen()
	return m.Events.Read(o.whileRead(ctx), key, o.query, func(event exec.Event) error {
		if o.structured() {
			o.printJSON(event.Line)
		} else {
			o.println(render.Event(screen, event))
		}
		return nil
	}, o.out.Flush)
}
