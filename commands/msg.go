package commands

import (
	"context"
	"slices"
	"strings"
	"time"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

type msgOptions struct {
	*env
	wait      optionalWait
	eof, list bool
	keys      []string
}

func msgVerb(e *env) *cli.Verb {
	o := &msgOptions{env: e}
	return &cli.Verb{
		Name: "msg", Group: groupSteering, Args: "[FLAGS] TASK [TEXT | -]", MinArgs: 1, MaxArgs: cli.Many,
		Flags: slices.Concat(o.wait.flags("return once it is delivered"), option.Set{
			{Name: "eof", Usage: "close an interactive task's stdin after the earlier messages", Value: option.Switch(&o.eof)},
			{Name: "keys", Arg: "KEYS", Usage: "press keys at its terminal, named as in tmux: 'Down Enter', C-c, F5", Excludes: []string{"eof", "list"}, Value: option.List(&o.keys, option.NotBlank)},
			{Name: "list", Usage: "show the task's messages, and when each was delivered", Value: option.Switch(&o.list)},
		}),
		TaskStatuses: []task.Status{task.Running},
		Summary:      "Send a message to a running task",
		Details:      "A task that was run with -i gets it on stdin; any other reads it with tasks recv.",
		Example:      "tasks msg repl 'print(6*7)'\ntasks msg repl --keys 'Up Enter'\ntasks msg repl --eof",
		Run:          e.managed(o.run),
	}
}

func (o *msgOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	ref := args[0]
	words := args[1:]
	switch {
	case len(o.keys) > 0 && len(words) > 0:
		return fault.Invalidf("--keys takes its keys as one argument, and no text").Hintf("put them in quotes: --keys 'Down Enter'")
	case len(o.keys) > 0:
		return o.press(ctx, m, ref)
	case o.list && (len(words) > 0 || o.eof || o.wait.asked):
		return fault.Invalidf("--list sends nothing, so it takes no text, --eof or --wait")
	case o.list:
		return o.listMessages(m, ref)
	case len(words) == 0 && !o.eof:
		return fault.Invalidf("no message to send").Hintf("usage: tasks msg TASK TEXT")
	}
	var text *string
	if len(words) > 0 {
		message, err := o.readText(words, "message", task.MaxMessageBytes)
		if err != nil {
			return err
		}
		text = &message
	}
	receipt, err := m.Inbox.Send(ref, text, o.eof)
	if err != nil {
		return err
	}
	if receipt.Untyped {
		o.note("task %s was run with --tty but not -i, so nothing is typed at its terminal; only tasks recv can read this message", receipt.ID)
	}
	if o.wait.wanted() {
		ctx, release := o.wait.bound(ctx)
		defer release()
		if err := m.Inbox.AwaitDelivery(ctx, receipt); err != nil {
			return showPartial(o.printer, receipt, err, silent) // it was sent
		}
	}
	return show(o.printer, receipt, silent)
}

func (o *msgOptions) press(ctx context.Context, m *exec.Manager, ref string) error {
	ctx, release := o.wait.bound(ctx)
	defer release()
	receipt, err := m.Terminals.Press(ctx, ref, strings.Join(o.keys, " "))
	if err != nil {
		return err
	}
	return show(o.printer, receipt, silent)
}

func (o *msgOptions) listMessages(m *exec.Manager, ref string) error {
	list, err := m.Inbox.List(ref)
	if err != nil {
		return err
	}
	return show(o.printer, list, func() {
		if len(list.Messages) == 0 {
			o.note("no messages")
			return
		}
		render.Messages(o.out, o.screen(), list.Messages, time.Now())
	})
}
