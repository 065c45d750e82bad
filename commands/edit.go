package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

type editOptions struct {
	*env
	priority *int // nil to leave it
	queue    string
}

func editVerb(e *env) *cli.Verb {
	o := &editOptions{env: e}
	return &cli.Verb{
		Name: "edit", Group: groupQueues, Args: "FLAGS TASK", MinArgs: 1, MaxArgs: 1,
		Flags: option.Set{
			{Name: "priority", Arg: "N", Usage: "higher starts first", Value: option.Parsed(option.KindNumber, &o.priority, parseOptionalPriority)},
			{Name: "queue", Arg: "QUEUE", Usage: "move it to this queue", Value: option.Word(&o.queue)},
		},
		TaskStatuses: []task.Status{task.Queued},
		Summary:      "Change a queued task's priority or queue",
		Example:      "tasks edit run-17 --priority 10",
		Run:          e.managed(o.run),
	}
}

func (o *editOptions) run(_ context.Context, m *exec.Manager, args []string) error {
	if o.priority == nil && o.queue == "" {
		return fault.Invalidf("nothing to change").Hintf("give --priority or --queue")
	}
	t, err := m.Edit(args[0], o.priority, o.queue)
	if err != nil {
		return err
	}
	return show(o.printer, t, silent)
}

func parseOptionalPriority(text string) (*int, error) {
	priority, err := request.ParsePriority(text)
	return &priority, err
}
