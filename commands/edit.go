package commands

import (
	"context"

	"tasks/exec"
	"tasks/taskfs/fault"
)

func (a *app) editVerb() *verb {
	var priority *int
	var queue string
	optionalPriority := func(text string) (*int, error) {
		n, err := parsePriority(text)
		return &n, err
	}
	return &verb{
		name: "edit", group: groupQueues, args: "FLAGS TASK", least: 1, most: 1,
		flags: []*option{
			{name: "priority", value: "N", usage: "higher starts first", set: into(&priority, optionalPriority)},
			{name: "queue", value: "QUEUE", usage: "move it to this queue", set: into(&queue, notBlank)},
		},
		summary: "Change a queued task's priority or queue",
		example: "tasks edit run-17 --priority 10",
		run: a.managed(func(_ context.Context, m *exec.Manager, args []string) error {
			if priority == nil && queue == "" {
				return fault.Invalidf("nothing to change").Hintf("give --priority or --queue")
			}
			t, err := m.Edit(args[0], priority, queue)
			if err != nil {
				return err
			}
			return show(a, t, silent)
		}),
	}
}
