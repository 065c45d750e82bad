package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/backend/registry"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// queueList is the JSON of queue ls.
type queueList struct {
	Queues []exec.Queue `json:"queues"`
}

func queueVerb(e *env) *cli.Verb {
	pause := func(m *exec.Manager, name string) (exec.Queue, error) { return m.Queues.Pause(name, true) }
	start := func(m *exec.Manager, name string) (exec.Queue, error) { return m.Queues.Pause(name, false) }
	remove := func(m *exec.Manager, name string) (exec.Queue, error) { return m.Queues.Remove(name) }
	return &cli.Verb{
		Name: "queue", Group: groupQueues, Args: "COMMAND",
		Summary: "List and configure queues",
		Details: "Queues are shared by all owners. default has 64 slots, and a new queue has 1.",
		Example: "tasks queue set gpu --slots 2 --slot-env CUDA_VISIBLE_DEVICES=0,1\ntasks queue ls",
		Subverbs: []*cli.Verb{
			queueLsVerb(e),
			queueSetVerb(e),
			queueAction(e, "pause", "Start no more of a queue's tasks", pause),
			queueAction(e, "start", "Let a paused queue go on", start),
			queueAction(e, "rm", "Forget a queue that has no active task", remove),
		},
	}
}

func queueLsVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "ls", Aliases: []string{"list"},
		Summary: "List the queues",
		Example: "tasks queue ls",
		Run: e.managed(func(_ context.Context, m *exec.Manager, _ []string) error {
			queues, err := m.Queues.List()
			if err != nil {
				return err
			}
			return show(e.printer, queueList{queues}, func() { render.Queues(e.out, e.screen(), queues) })
		}),
	}
}

// queueAction is a subverb that changes one queue, and has no flags.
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

type queueSetOptions struct {
	*env
	settings exec.QueueSettings
	local    bool
}

func queueSetVerb(e *env) *cli.Verb {
	o := &queueSetOptions{env: e}
	flags := append(option.Set{
		{Name: "slots", Arg: "N", Usage: "how many tasks run at once", Value: option.Number(&o.settings.Slots, 1, task.MaxSlots)},
		{Name: "slot-env", Arg: "NAME=A,B", Usage: "a variable with a value for each slot, or '' for none", Value: option.Func(option.KindList, o.addSlotEnv)},
	}, o.backendFlags()...)
	return &cli.Verb{
		Name: "set", Args: "[FLAGS] QUEUE", MinArgs: 1, MaxArgs: 1, Flags: flags,
		Summary: "Make or change a queue",
		Example: "tasks queue set gpu --slots 2 --slot-env CUDA_VISIBLE_DEVICES=0,1",
		Run:     e.managed(o.run),
	}
}

func (o *queueSetOptions) addSlotEnv(text string) error {
	if text == "" {
		o.settings.SlotEnv = nil
		o.settings.ClearSlotEnv = true
		return nil
	}
	variable, err := task.ParseSlotEnv(text)
	if err != nil {
		return err
	}
	o.settings.SlotEnv = append(o.settings.SlotEnv, variable)
	return nil
}

// backendFlags has a flag for each remote back end, and --local.
func (o *queueSetOptions) backendFlags() (flags option.Set) {
	for _, remote := range registry.Remotes() {
		choose := func(options string) error {
			placement, err := remote.Parse(options)
			o.settings.Placement = &placement
			return err
		}
		flags = append(flags, &option.Option{Name: remote.Name, Arg: "OPTIONS", Usage: remote.Usage, Value: option.Func(option.KindText, choose)})
	}
	return append(flags, &option.Option{Name: "local", Usage: "run its tasks on this machine again", Value: option.Switch(&o.local)})
}

func (o *queueSetOptions) run(_ context.Context, m *exec.Manager, args []string) error {
	if o.local && o.settings.Placement != nil {
		backend, _ := o.settings.Placement.Backend()
		return fault.Invalidf("--%s and --local exclude each other", backend)
	}
	if o.local {
		o.settings.Placement = &task.Placement{}
	}
	queue, err := m.Queues.Set(args[0], o.settings)
	if err != nil {
		return err
	}
	return show(o.printer, queue, silent)
}
