package commands

import (
	"context"
	"strings"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type msgOptions struct {
	wait, eof, list bool
	timeout         units.Duration
}

func (a *app) msgVerb() *verb {
	o := &msgOptions{timeout: units.Unset}
	return &verb{
		name: "msg", group: groupSteering, args: "[FLAGS] TASK [TEXT | -]", least: 1, most: many,
		flags: []*option{
			{name: "wait", usage: "return once it is delivered", set: into(&o.wait, parseBool)},
			timeoutFlag(&o.timeout),
			{name: "eof", usage: "close an interactive task's stdin after the earlier messages", set: into(&o.eof, parseBool)},
			{name: "list", usage: "show the task's messages, and when each was delivered", set: into(&o.list, parseBool)},
		},
		summary: "Send a message to a running task",
		details: "A task that was run with -i gets it on stdin; any other reads it with tasks recv.",
		example: "tasks msg repl 'print(6*7)'\ntasks msg repl --eof",
		run: a.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
			return a.runMsg(ctx, m, o, args[0], args[1:])
		}),
	}
}

func (a *app) runMsg(ctx context.Context, m *exec.Manager, o *msgOptions, ref string, words []string) error {
	switch {
	case o.list && (len(words) > 0 || o.eof || o.wait):
		return fault.Invalidf("--list sends nothing, so it takes no text, --eof or --wait")
	case o.list:
		return a.listMessages(m, ref)
	case len(words) == 0 && !o.eof:
		return fault.Invalidf("no message to send").Hintf("usage: tasks msg TASK TEXT")
	}
	var text *string
	if len(words) > 0 {
		message, err := a.text(words, "message", task.MaxMessageBytes)
		if err != nil {
			return err
		}
		text = &message
	}
	receipt, err := m.Send(ref, text, o.eof)
	if err == nil && (o.wait || o.timeout != units.Unset) {
		ctx, release := exec.WithTimeout(ctx, o.timeout)
		defer release()
		err = m.AwaitDelivery(ctx, receipt)
	}
	if err != nil {
		return err
	}
	return show(a, receipt, silent)
}

// text is words as one line or, for "-", stdin without its last line ending.
func (a *app) text(words []string, what string, limit units.Size) (string, error) {
	if len(words) != 1 || words[0] != stdinName {
		return strings.Join(words, " "), nil
	}
	data, err := a.readAll(stdinName, what, limit+2)
	text, hadNewline := strings.CutSuffix(string(data), "\n")
	if hadNewline {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, err
}

func (a *app) listMessages(m *exec.Manager, ref string) error {
	list, err := m.Messages(ref)
	if err != nil {
		return err
	}
	return show(a, list, func() {
		if len(list.Messages) == 0 {
			a.note("no messages")
			return
		}
		render.Messages(a.out, a.screen(), list.Messages, time.Now())
	})
}
