package commands

import (
	"cmp"
	"context"

	"tasks/exec"
	"tasks/taskfs/units"
)

func (a *app) recvVerb() *verb {
	var options exec.ReceiveOptions
	timeout := units.Duration(units.Unset)
	return &verb{
		name: "recv", group: groupAgents, args: "[FLAGS]",
		flags: []*option{
			{name: "wait", usage: "wait for a message if there is none", set: into(&options.Wait, parseBool)},
			timeoutFlag(&timeout),
			{name: "one", usage: "take only the oldest", set: into(&options.One, parseBool)},
		},
		summary: "Inside a task, take its undelivered messages",
		example: "while line=$(tasks recv --wait --one); do echo \"got $line\"; done",
		run: a.managed(func(ctx context.Context, m *exec.Manager, _ []string) error {
			ctx, release := exec.WithTimeout(ctx, timeout)
			defer release()
			options.Wait = options.Wait || timeout != units.Unset
			return m.Receive(ctx, options, a.printMessages)
		}),
	}
}

func (a *app) printMessages(list *exec.Messages) error {
	return cmp.Or(show(a, list, func() {
		for _, message := range list.Messages {
			a.println(message.Text)
		}
	}), a.out.Flush())
}
