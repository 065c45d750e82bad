package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/exec/slurm"
	"tasks/taskfs/task"
)

// queueList is the JSON of queue ls.
type queueList struct {
	Queues []exec.Queue `json:"queues"`
}

func queueVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "queue", Group: groupQueues, Args: "COMMAND",
		Summary: "List and configure queues",
		Details: "Queues are shared by all owners. default has 64 slots, and a new queue has 1.",
		Example: "tasks queue set gpu --slots 2 --slot-env CUDA_VISIBLE_DEVICES=0,1\ntasks queue ls",
		Subverbs: []*cli.Verb{
			{Name: "ls", Aliases: []string{"list"}, Summary: "List the queues", Example: "tasks queue ls", Run: e.managed(func(_ context.Context, m *exec.Manager, _ []string) error { return runQueueLs(e, m) })},
			queueSetVerb(e),
			queueAction(e, "pause", "Start no more of a queue's tasks", func(m *exec.Manager, name string) (exec.Queue, error) { return m.PauseQueue(name, true) }),
			queueAction(e, "start", "Let a paused queue go on", func(m *exec.Manager, name string) (exec.Queue, error) { return m.PauseQueue(name, false) }),
			queueAction(e, "rm", "Forget a queue that has no active task", (*exec.Manager).RemoveQueue),
		},
	}
}

func runQueueLs(e *env, m *exec.Manager) error {
	queues, err := m.Queues()
	if err != nil {
		return err
	}
	return show(e.printer, queueList{queues}, func() { render.Queues(e.out, e.screen(), queues) })
}

func queueAction(e *env, name, summary string, act func(*exec.Manager, string) (exec.Queue, error)) *cli.Verb {
	return &cli.Verb{
		Name: name, Args: "QUEUE", MinArgs: 1, MaxArgs: 1, Summary: summary, Example: "tasks queue " + name + " gpu",
		Run: e.managed(func(_ context.Context, m *exec.Manager, args []string) error {
			queue, err := act(m, args[0])
			if err != nil {
				return err
			}
			return show(e.printer, queue, silent)
		}),
	}
}

func queueSetVerb(e *env) *cli.Verb {
	var settings exec.QueueSettings
	v := queueAction(e, "set", "Make or change a queue", func(m *exec.Manager, name string) (exec.Queue, error) { return m.SetQueue(name, settings) })
	slotEnv := func(text string) error {
		if text == "" {
			settings.SlotEnv = nil
			settings.ClearSlotEnv = true
			return nil
		}
		variable, err := task.ParseSlotEnv(text)
		if err != nil {
			return err
		}
		settings.SlotEnv = append(settings.SlotEnv, variable)
		return nil
	}
	v.Args = "[FLAGS] QUEUE"
	v.Example = "tasks queue set gpu --slots 2 --slot-env CUDA_VISIBLE_DEVICES=0,1"
	v.Flags = option.Set{
		{Name: "slots", Arg: "N", Usage: "how many tasks run at once", Value: option.Number(&settings.Slots, 1, task.MaxSlots)},
		{Name: "slot-env", Arg: "NAME=A,B", Usage: "a variable with a value for each slot, or '' for none", Value: option.Func(option.KindList, slotEnv)},
		{Name: "slurm", Arg: "OPTIONS", Usage: "run its tasks on Slurm, with these srun options ('' for none)", Value: option.Parsed(option.KindText, &settings.Slurm, slurm.ParseOptions)},
		{Name: "local", Usage: "run its tasks on this machine again", Value: option.Switch(&settings.Local)},
	}
	return v
}
