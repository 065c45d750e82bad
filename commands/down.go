package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/units"
)

type downOptions struct {
	*env
	exec.DownOptions
}

func downVerb(e *env) *cli.Verb {
	o := &downOptions{env: e, DownOptions: exec.DownOptions{Grace: units.Unset}}
	return &cli.Verb{
		Name: "down", Group: groupProjects, Args: "[FLAGS] [NAME...]", MaxArgs: cli.Many, CompleteArg: offerEntries,
		Flags: option.Set{
			{Name: "file", Arg: option.ArgFile, Usage: "stop what up started from this file", Value: option.Word(&o.File)},
			{Name: "grace", Arg: "DURATION", Usage: "time before KILL, instead of each task's own", Value: option.Duration(&o.Grace)},
			dryRunFlag(&o.DryRun),
		},
		Summary: "Stop what up started, in reverse order",
		Details: "Each task is gone before those that it needs are told to stop. With names, it stops those and\n" +
			"what depends on them. It prints the ids, and works even if the file is broken or gone.",
		Example: "tasks down\ntasks down worker",
		Run:     e.managed(o.run),
	}
}

func (o *downOptions) run(ctx context.Context, m *exec.Manager, names []string) error {
	o.Names = names
	o.Stopped = func(t *exec.Task) {
		if !o.structured() {
			o.note("%s has stopped", t.Name)
		}
	}
	done, err := m.Projects.Down(ctx, o.DownOptions)
	return o.showCancellation(done, err)
}
