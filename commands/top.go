package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/commands/top"
	"tasks/exec"
	"tasks/exec/terminal"
	"tasks/taskfs/fault"
)

type topOptions struct {
	*env
	selector exec.Selector
}

func topVerb(e *env) *cli.Verb {
	o := &topOptions{env: e}
	return &cli.Verb{
		Name: "top", Group: groupSteering, Args: "[FLAGS]", Flags: selectorFlags(&o.selector),
		Summary: "Watch tasks and their output on a full screen, and act on them",
		Details: "Keys filter the tasks, search the output, attach, cancel, restart, reprioritise and approve.\n" +
			"? lists them, and q quits.",
		Example: "tasks top\ntasks top --queue gpu --active",
		Run:     o.run,
	}
}

func (o *topOptions) run(ctx context.Context, _ []string) error {
	console := terminal.NewConsole(o.In, o.Out)
	switch {
	case o.structured():
		return fault.Invalidf("top prints no JSON").Hintf("try: tasks ls --watch --json")
	case !console.IsTerminal() || !o.screen().Redraws:
		return fault.Invalidf("top needs a terminal on stdin and stdout, and one that is not dumb").Hintf("try: tasks ls --watch")
	}
	options, err := o.managerOptions()
	if err != nil {
		return err
	}
	return top.Run(catchInterrupts(ctx), top.Options{
		Manager: options, Selector: o.selector, Keyboard: o.In, Terminal: o.Out,
		Attach: func(ctx context.Context, m *exec.Manager, t *exec.Task) error { return o.attachTo(ctx, m, t, console) },
	})
}
