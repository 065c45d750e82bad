package commands

import (
	"cmp"
	"context"
	"slices"

	"tasks/exec"
	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

type runOptions struct {
	submitOptions
	request   request.Request
	shellLine string
	batch     string
	flags     []*option
}

func (a *app) runVerb() *verb {
	o := &runOptions{request: request.New()}
	o.flags = slices.Concat([]*option{
		{name: "shell", short: 'c', value: "LINE", usage: "run a line of /bin/sh", set: into(&o.shellLine, notBlank)},
		o.waitFlag(),
		{name: "batch", value: "FILE", usage: "run a task for each line of a file (- for stdin)", set: into(&o.batch, notBlank)},
		{name: "fail-fast", usage: "with --batch --wait, cancel the rest at the first failure", set: into(&o.failFast, parseBool)},
	}, a.taskFlags(&o.request))
	return &verb{
		name: "run", group: groupEveryday, args: "[FLAGS] -- COMMAND [ARG...]", most: many, takesTail: true, flags: o.flags,
		summary: "Run a command in the background, and print its id",
		details: "The command gets your directory, environment and umask, and /dev/null as stdin.\n" +
			"All from its first word on is its own, so flags for tasks come before it.",
		example: "id=$(tasks run --timeout 10m -- make test)\n" +
			"tasks run --name web -c 'npm run build && npm start'\n" +
			"tasks run --queue builds --batch jobs.txt --wait",
		run: a.managed(func(ctx context.Context, m *exec.Manager, args []string) error { return a.runRun(ctx, m, o, args) }),
	}
}

func (a *app) runRun(ctx context.Context, m *exec.Manager, o *runOptions, args []string) error {
	err := cmp.Or(
		atMostOne(o.flags, "shell", "batch"), atMostOne(o.flags, "prompt", "prompt-file"), atMostOne(o.flags, "batch", "id"),
		atMostOne(o.flags, "batch", "name"), o.check(args),
	)
	if err != nil {
		return err
	}
	requests := []*request.Request{&o.request}
	if o.request.Command = textutil.Strings[textutil.Bytes](args); o.shellLine != "" {
		o.request.Command = task.ShellCommand(o.shellLine)
	}
	if o.many = o.batch != ""; o.many {
		if requests, err = a.readBatch(o.batch, o.request); err != nil {
			return err
		}
	}
	return a.submit(ctx, m, requests, o.submitOptions)
}

func (o *runOptions) check(args []string) error {
	switch {
	case len(args) > 0 && o.shellLine != "":
		return fault.Invalidf("-c takes the whole shell line as one argument, but %s follows it", textutil.Quote(args[0])).Hintf("put the line in quotes")
	case len(args) > 0 && o.batch != "":
		return fault.Invalidf("--batch takes its commands from the file, but %s follows it", textutil.Quote(args[0]))
	case o.failFast && (!o.wait || o.batch == ""):
		return fault.Invalidf("--fail-fast needs --batch and --wait")
	case o.shellLine != "" && o.request.AgentName != "" && o.request.AgentName != task.EnvelopeAgent:
		return fault.Invalidf("the agent %s has its own command, so -c cannot be used", o.request.AgentName).Hintf("use --prompt TEXT")
	case o.batch == stdinName && findOption(o.flags, "stdin").given:
		return fault.Invalidf("--stdin cannot be used while the batch is read from stdin")
	}
	return nil
}
