package commands

import (
	"context"
	"slices"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/exec/terminal"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

type runOptions struct {
	submitter
	request   request.Request
	shellLine string
	batch     string
}

func runVerb(e *env) *cli.Verb {
	o := &runOptions{submitter: newSubmitter(e), request: request.New()}
	flags := slices.Concat(option.Set{
		{Name: "shell", Short: 'c', Arg: "LINE", Usage: "run a shell line, under bash if it needs that", Excludes: []string{"batch"}, Value: option.Word(&o.shellLine)},
		o.waitFlag(),
		{Name: "batch", Arg: option.ArgFile, Usage: "run a task for each line of a file (- for stdin)", Excludes: []string{"id", "name"}, Value: option.Word(&o.batch)},
		{Name: "fail-fast", Usage: "with --batch --wait, cancel the rest at the first failure", Value: option.Switch(&o.failFast)},
		o.jobsFlag("with --batch, run this many at once"),
		{Name: "show-output", Usage: "with --batch --wait, print each task's output when it ends", Value: option.Switch(&o.showOutput)},
		o.keepOrderFlag(), o.tagFlag(),
	}, request.Options(&o.request, e.files()))
	return &cli.Verb{
		Name: "run", Group: groupEveryday, Args: "[FLAGS] -- COMMAND [ARG...]", MaxArgs: cli.Many, TakesTail: true, Flags: flags,
		Everyday: []string{"shell", "wait", "name", "cwd", "env", "env-file", "timeout", "queue", "after", "retries"},
		Summary:  "Run a command in the background, and print its id",
		Details: "The command gets your directory, environment and umask, and /dev/null as stdin.\n" +
			"All from its first word on is its own, so flags for tasks come before it.",
		Example: "id=$(tasks run --timeout 10m -- make test)\n" +
			"tasks run --name web -c 'npm run build && npm start'\n" +
			"tasks run --queue builds --batch jobs.txt --wait",
		Run: func(ctx context.Context, args []string) error {
			exec.ExpectSubmission()
			return e.managed(o.run)(ctx, args)
		},
	}
}

func (o *runOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	if err := o.check(args); err != nil {
		return err
	}
	if o.batch != "" {
		return o.runBatch(ctx, m)
	}
	o.request.Command = textutil.Strings[textutil.Bytes](args)
	if o.shellLine != "" {
		o.request.SetLine(o.shellLine)
	}
	o.attach = o.wait && o.request.TTY && o.request.Interactive && !o.structured() && terminal.NewConsole(o.In, o.Out).IsTerminal()
	return o.submit(ctx, m, []*request.Request{&o.request})
}

func (o *runOptions) runBatch(ctx context.Context, m *exec.Manager) error {
	o.formGroup(&o.request, m.Owner(), false)
	o.noteIgnoredJobs(m, &o.request)
	if err := request.BindByDefault([]*request.Request{&o.request}); err != nil {
		return err
	}
	if err := m.ResolvePlaces(&o.request); err != nil {
		return err
	}
	batch, err := request.ReadBatch(o.files(), o.batch, o.request)
	if err != nil {
		return err
	}
	for _, note := range batch.Notes {
		o.note("%s", note)
	}
	o.isBatch = true
	return o.submitWith(ctx, m, func(intent exec.Intent) (*exec.Submission, error) { return m.SubmitBatch(batch, intent) })
}

func (o *runOptions) check(args []string) error {
	switch {
	case len(args) > 0 && o.shellLine != "":
		return errWordsAfterLine(args)
	case len(args) > 0 && o.batch != "":
		return fault.Invalidf("--batch takes its commands from the file, but %s follows it", textutil.Quote(args[0]))
	case o.failFast && (!o.wait || o.batch == ""):
		return fault.Invalidf("--fail-fast needs --batch and --wait")
	case o.showOutput && (!o.wait || o.batch == ""):
		return fault.Invalidf("--show-output needs --batch and --wait")
	case o.jobs > 0 && o.batch == "":
		return fault.Invalidf("-j needs --batch").Hintf("for one command over many inputs, see tasks each")
	case (o.keepOrder || o.tag) && !o.showOutput:
		return fault.Invalidf("-k and --tag need --show-output")
	case o.shellLine != "":
		return o.request.CheckLine()
	case o.batch == request.StdinName && o.request.Input != nil:
		return fault.Invalidf("--stdin cannot be used while the batch is read from stdin")
	}
	return nil
}
