package commands

import (
	"context"
	"math"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
)

type outputOptions struct {
	*env
	query             output.Query
	selection         exec.Selection
	stdout, stderr    bool
	follow, noPrefix  bool
	patch, transcript bool
	showScreen        bool
	ignoreCase        bool
}

func outputVerb(e *env) *cli.Verb {
	o := &outputOptions{env: e, query: output.NewQuery()}
	flags := option.Set{
		{Name: "follow", Short: 'f', Usage: "go on until the task ends", Value: option.Switch(&o.follow)},
		{Name: "tail", Short: 'n', Arg: "N", Usage: "only the last N lines", Value: option.Number(&o.query.Tail, 0, math.MaxInt)},
		{Name: "head", Arg: "N", Usage: "only the first N lines", Excludes: []string{"tail", "follow"}, Value: option.Number(&o.query.Head, 0, math.MaxInt)},
		{Name: "max-bytes", Arg: "SIZE", Usage: "at most this much: the end, or with a cursor the next page", Value: option.Size(&o.query.MaxBytes)},
		{Name: "new", Usage: "only what --new has not returned before", Excludes: []string{"since", "attempt"}, Value: option.Switch(&o.query.New)},
		{Name: "since", Arg: "CURSOR", Usage: "from this byte offset on", Value: option.Number(&o.query.Since, 0, math.MaxInt)},
		{Name: "stdout", Usage: "only its stdout", Value: option.Switch(&o.stdout)},
		{Name: "stderr", Usage: "only its stderr", Value: option.Switch(&o.stderr)},
		{Name: "plain", Usage: "no escape codes, and only the last frame of a progress line", Value: option.Switch(&o.query.Plain)},
		{Name: "timestamps", Short: 't', Usage: "start each line with when it arrived", Value: option.Switch(&o.query.Timestamps)},
		{Name: "grep", Arg: "REGEX", Usage: "only the lines whose plain text matches", Value: option.Parsed(option.KindText, &o.query.Grep, output.ParsePattern)},
		{Name: "ignore-case", Short: 'i', Usage: "with --grep, match in any letter case", Value: option.Switch(&o.ignoreCase)},
		{Name: "context", Short: 'C', Arg: "N", Usage: "with --grep, also N lines around each match", Value: option.Number(&o.query.Context, 0, output.MaxContext)},
		{Name: "no-prefix", Usage: "print several tasks one after another, oldest first", Value: option.Switch(&o.noPrefix)},
		{Name: "attempt", Arg: "N", Usage: "only that attempt's output", Value: option.Number(&o.query.Attempt, 1, math.MaxInt)},
		{Name: "raw", Usage: "an agent's log, instead of its last message", Value: option.Switch(&o.query.Raw)},
		{
			Name: "transcript", Usage: "an agent's messages, and a line for each tool call", Value: option.Switch(&o.transcript),
			Excludes: []string{"tail", "head", "new", "since", "stdout", "stderr", "attempt", "raw", "timestamps", "grep"},
		},
	}
	flags = append(flags, &option.Option{Name: "screen", Usage: "what a -t task's terminal shows, as plain text", Excludes: flags.Names(), Value: option.Switch(&o.showScreen)})
	flags = append(flags, &option.Option{Name: "patch", Usage: "what a --worktree task changed", Excludes: flags.Names(), Value: option.Switch(&o.patch)})
	flags = append(flags, selectorFlags(&o.selection.Selector)...)
	return &cli.Verb{
		Name: "output", Aliases: []string{"logs"}, Group: groupEveryday, Args: "[FLAGS] [TASK...]", MaxArgs: cli.Many, Flags: flags,
		Summary: "Print a task's output",
		Details: "Both streams are printed byte for byte, in the order in which they arrived. With no task it is\n" +
			"the newest, @. With several, each line starts with the name or id of its task.\n\n" +
			"With --grep, --head and --tail count matches. With -f, a name goes on with the task that restarts it.\n\n" +
			"JSON holds at most 64 KiB unless --max-bytes says otherwise (0 for no bound).",
		Example: "tasks logs -f\ntasks output web --tail 20 --timestamps\ntasks output web db -f\ntasks output web --new --plain\n" +
			"tasks logs --status failed --grep 'CUDA|Killed' -C 2\ntasks output review --transcript -f",
		Run: e.selecting(&o.selection.Selector, o.run),
	}
}

func (o *outputOptions) run(ctx context.Context, m *exec.Manager, refs []string) error {
	o.selection.Refs = refs
	if !o.selection.IsSet() {
		o.selection.Refs = orLast(refs)
	}
	if err := o.prepareSearch(); err != nil {
		return err
	}
	switch {
	case o.showScreen:
		return o.printScreen(ctx, m)
	case !o.selection.IsSingle():
		return o.printSeveral(ctx, m)
	case o.transcript:
		return o.printTranscript(ctx, m, o.selection.Refs[0])
	}
	return o.printOne(ctx, m)
}

func (o *outputOptions) prepareSearch() (err error) {
	switch {
	case o.query.Grep == nil && o.query.Context > 0:
		return fault.Invalidf("--context needs --grep")
	case o.query.Grep == nil && o.ignoreCase:
		return fault.Invalidf("--ignore-case needs --grep")
	case o.ignoreCase:
		o.query.Grep, err = o.query.Grep.IgnoringCase()
	}
	return err
}

// effectiveQuery is the query that the flags ask for.
func (o *outputOptions) effectiveQuery() output.Query {
	query := o.query
	query.ChooseStreams(o.stdout, o.stderr)
	query.Follows = o.follow
	return o.fitQuery(query)
}

func (o *outputOptions) printOne(ctx context.Context, m *exec.Manager) error {
	tasks, err := m.Select.ToRead(o.selection)
	if err != nil {
		return err
	}
	t := tasks[0]
	defer m.Pin(t)()
	if o.patch {
		return o.printPatch(m, t.Key())
	}
	printer := newExcerptPrinter(o.printer, o.out, o.effectiveQuery())
	if o.follow {
		return m.Output.FollowAll(o.whileRead(ctx), []exec.Follower{o.follower(t, printer)})
	}
	excerpt, err := m.Output.Read(t.Key(), printer.query)
	if err != nil {
		return err
	}
	return printer.print(excerpt)
}

// follower follows a task, and its restarts if it stands for its name.
func (o *outputOptions) follower(t *exec.Task, printer *excerptPrinter) exec.Follower {
	f := printer.follower(t)
	if o.selection.FollowsName(t) && o.query.Attempt == 0 {
		f.Restarted = printer.restart
	}
	return f
}

func (o *outputOptions) printScreen(ctx context.Context, m *exec.Manager) error {
	if !o.selection.IsSingle() {
		return fault.Invalidf("--screen takes one task")
	}
	tasks, err := m.Select.ToRead(o.selection)
	if err != nil {
		return err
	}
	page, err := m.Terminals.Screen(ctx, tasks[0].Key())
	if err != nil {
		return err
	}
	return show(o.printer, page, func() {
		if page.Warning != "" {
			o.note("%s", page.Warning)
		}
		_, _ = o.out.WriteString(page.Output) // the error stays in the writer, and is reported at exit
	})
}
