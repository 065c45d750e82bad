package commands

import (
	"context"
	"slices"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

type editOptions struct {
	*env
	exec.EditOptions
}

func editVerb(e *env) *cli.Verb {
	o := &editOptions{env: e}
	flags := option.Set{
		{Name: "shell", Short: 'c', Arg: "LINE", Usage: "make this shell line the command", Value: option.Word(&o.Line)},
		dryRunFlag(&o.DryRun),
	}
	return &cli.Verb{
		Name: "edit", Group: groupQueues, Args: "[FLAGS] TASK... [-- COMMAND]", MinArgs: 1, MaxArgs: cli.Many, KeepsDashes: true,
		Flags:        slices.Concat(flags, o.Options()),
		TaskStatuses: []task.Status{task.Queued},
		Everyday:     []string{"shell", "priority", "queue", "after", "at", "hold", "timeout", "env"},
		Summary:      "Change the flags or the command of queued tasks",
		Details: "It takes the flags of run. A repeatable one adds to what the task has, an empty value clears\n" +
			"a text or a list, and --FLAG=false turns a switch off.",
		Example: "tasks edit run-17 run-18 --priority 10\ntasks edit run-17 -- python train.py --lr 0.01\ntasks edit deploy --after '' --hold",
		Run:     e.managed(o.run),
	}
}

func (o *editOptions) run(_ context.Context, m *exec.Manager, args []string) error {
	refs := args
	if dashes := slices.Index(args, "--"); dashes > 0 {
		refs = args[:dashes]
		o.Command = textutil.Strings[textutil.Bytes](args[dashes+1:])
	}
	switch {
	case o.IsEmpty():
		return fault.Invalidf("nothing to change").Hintf("give a flag of run, such as --priority, or a command after --")
	case o.Line != "" && len(o.Command) > 0:
		return fault.Invalidf("-c and the words after -- both give a command").Hintf("choose one")
	}
	o.Files = o.files()
	tasks, err := m.Edit(refs, &o.EditOptions)
	if len(refs) == 1 && len(tasks) == 1 && !o.DryRun {
		return showPartial(o.printer, tasks[0], err, silent)
	}
	return o.showChanged(tasks, o.DryRun, err, func() { o.printIDs(tasks) })
}
