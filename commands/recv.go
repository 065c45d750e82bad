package commands

import (
	"context"
	"slices"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
)

type recvOptions struct {
	*env
	query exec.ReceiveOptions
	wait  optionalWait
}

func recvVerb(e *env) *cli.Verb {
	o := &recvOptions{env: e}
	return &cli.Verb{
		Name: "recv", Group: groupAgents, Args: "[FLAGS]",
		Flags: slices.Concat(o.wait.flags("wait for a message if there is none"), option.Set{
			{Name: "one", Usage: "take only the oldest", Value: option.Switch(&o.query.One)},
		}),
		Summary: "Inside a task, take its undelivered messages",
		Example: "while line=$(tasks recv --wait --one); do echo \"got $line\"; done",
		Run:     e.managed(o.run),
	}
}

func (o *recvOptions) run(ctx context.Context, m *exec.Manager, _ []string) error {
	ctx, release := o.wait.bound(ctx)
	defer release()
	o.query.Wait = o.wait.wanted()
	return m.Inbox.Receive(ctx, o.query, o.printMessages)
}

func (o *recvOptions) printMessages(list *exec.Messages) error {
	return showNow(o.printer, list, func() {
		for _, message := range list.Messages {
			o.println(message.Text)
		}
	})
}
