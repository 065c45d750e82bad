package commands

import (
	"context"

	"golang.org/x/term"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/proc"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

type signalOptions struct {
	*env
	selection exec.Selection
	dryRun    bool
}

func signalVerb(e *env) *cli.Verb {
	o := &signalOptions{env: e}
	return &cli.Verb{
		Name: "signal", Group: groupSteering, Args: "[FLAGS] [TASK...] SIGNAL", MinArgs: 1, MaxArgs: cli.Many,
		Flags:        append(option.Set{dryRunFlag(&o.dryRun)}, selectorFlags(&o.selection.Selector)...),
		TaskStatuses: []task.Status{task.Running},
		Summary:      "Send a signal to running tasks",
		Details: "It goes to the command's process group. STOP and CONT pause and continue all of the task's processes;\n" +
			"the deadline runs on meanwhile. Given several tasks or a set, it prints the ids that it signalled.",
		Example: "tasks signal web HUP\ntasks signal --queue gpu STOP",
		Run:     e.selecting(&o.selection.Selector, o.run),
	}
}

func (o *signalOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	last := len(args) - 1
	o.selection.Refs = args[:last]
	if o.selection.IsBlank() {
		return fault.Invalidf("signal needs tasks, and then a signal").Hintf("try: tasks signal TASK HUP, or tasks signal --queue QUEUE HUP")
	}
	sig, err := proc.ParseSignal(args[last])
	if err != nil {
		return err
	}
	tasks, err := m.Signal(ctx, o.selection, sig, o.dryRun)
	if o.dryRun || !o.selection.IsSingle() {
		return o.showChanged(tasks, o.dryRun, err, func() { o.printIDs(tasks) })
	}
	if err != nil {
		return err
	}
	return show(o.printer, tasks[0], func() {
		if term.IsTerminal(int(o.Err.Fd())) { // a script gets silence, as from kill
			o.note("sent %s to task %s", proc.SignalName(sig), tasks[0].ID)
		}
	})
}
