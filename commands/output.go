package commands

import (
	"context"
	"io"
	"math"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

type outputOptions struct {
	*env
	query                output.Query
	stdout, stderr       bool
	follow, plain, patch bool
	transcript           bool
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
		{Name: "plain", Usage: "no escape codes, and only the last frame of a progress line", Value: option.Switch(&o.plain)},
		{Name: "attempt", Arg: "N", Usage: "only that attempt's output", Value: option.Number(&o.query.Attempt, 1, math.MaxInt)},
		{Name: "raw", Usage: "an agent's log, instead of its last message", Value: option.Switch(&o.query.Raw)},
		{
			Name: "transcript", Usage: "an agent's messages, and a line for each tool call", Value: option.Switch(&o.transcript),
			Excludes: []string{"tail", "head", "new", "since", "stdout", "stderr", "attempt", "raw"},
		},
	}
	flags = append(flags, &option.Option{Name: "patch", Usage: "what a --worktree task changed", Excludes: flags.Names(), Value: option.Switch(&o.patch)})
	return &cli.Verb{
		Name: "output", Aliases: []string{"logs"}, Group: groupEveryday, Args: "[FLAGS] TASK...", MinArgs: 1, MaxArgs: cli.Many, Flags: flags,
		Summary: "Print a task's output",
		Details: "Both streams are printed byte for byte, in the order in which they arrived. With several tasks,\n" +
			"each line starts with the name or id of its task.\n\n" +
			"JSON holds at most 64 KiB unless --max-bytes says otherwise (0 for no bound).",
		Example: "tasks output web --tail 20\ntasks output web db -f\ntasks output web --new --plain\ntasks output review --transcript -f",
		Run:     e.managed(o.run),
	}
}

func (o *outputOptions) run(ctx context.Context, m *exec.Manager, refs []string) error {
	switch {
	case o.transcript && len(refs) > 1:
		return fault.Invalidf("--transcript is for one task at a time")
	case o.transcript:
		return o.printTranscript(ctx, m, refs[0])
	case len(refs) > 1:
		return o.printSeveral(ctx, m, refs)
	}
	return o.printOne(ctx, m, refs[0])
}

// resolve is the query that the flags ask for.
func (o *outputOptions) resolve() output.Query {
	structured := o.structured()
	query := o.query
	if o.stdout != o.stderr {
		query.Stdout, query.Stderr = o.stdout, o.stderr
	}
	query.WholeCharacters = structured
	if structured && query.MaxBytes == units.Unset {
		query.MaxBytes = output.PageBytes
	}
	if query.MaxBytes == 0 {
		query.MaxBytes = units.Unset
	}
	if o.follow && structured && query.Tail == units.Unset && !query.New { // page by page, from the start
		query.Since = max(query.Since, 0)
	}
	return query
}

func (o *outputOptions) printOne(ctx context.Context, m *exec.Manager, ref string) error {
	query := o.resolve()
	key, err := m.Resolve(ref)
	if err != nil {
		return err
	}
	if o.patch {
		return o.printPatch(m, key)
	}
	printer := newExcerptPrinter(o.printer, o.out, o.plain)
	if o.follow {
		return m.Output.Follow(o.whileRead(ctx), key, query, func(e *exec.Excerpt) error { return printer.print(e, e.Final()) })
	}
	excerpt, err := m.Output.Read(key, query)
	if err != nil {
		return err
	}
	return printer.print(excerpt, true)
}

// patchDocument is the JSON of output --patch.
type patchDocument struct {
	Patch string `json:"patch"`
}

func (o *outputOptions) printPatch(m *exec.Manager, key task.Key) error {
	patch, err := m.Output.Patch(key)
	if err != nil {
		return err
	}
	defer patch.Close()
	if !o.structured() {
		_, err = io.Copy(o.out, patch)
		return err
	}
	text, err := io.ReadAll(patch)
	if err != nil {
		return err
	}
	return show(o.printer, patchDocument{string(text)}, silent)
}

// excerptPrinter prints one task's output, in one excerpt or in many.
type excerptPrinter struct {
	*printer
	to      io.Writer
	plain   *textutil.Plain // nil without --plain
	midLine bool
}

func newExcerptPrinter(base *printer, to io.Writer, plain bool) *excerptPrinter {
	p := &excerptPrinter{printer: base, to: to}
	if plain {
		p.plain = textutil.NewPlain(to)
		p.to = p.plain
	}
	return p
}

func (p *excerptPrinter) Write(data []byte) (int, error) {
	p.midLine = data[len(data)-1] != '\n'
	return p.to.Write(data)
}

func (p *excerptPrinter) endLine() {
	if p.midLine {
		_, _ = p.Write([]byte("\n")) // the error comes back at the next flush
	}
}

func (p *excerptPrinter) print(e *exec.Excerpt, last bool) error {
	if p.structured() {
		page, err := e.Page(p.plain != nil)
		if err != nil {
			return err
		}
		return showNow(p.printer, page, silent)
	}
	if e.Replaces() {
		p.endLine()
	}
	if note := e.RestoredNote(); note != "" {
		p.note("%s", note)
	}
	err := e.Copy(output.Destination{Stdout: p, Stderr: p, Gap: p.noteGap})
	if last && e.IsAnswer() && p.screen().Terminal {
		p.endLine()
	}
	if err != nil {
		return err
	}
	if last && p.plain != nil {
		if err := p.plain.Flush(); err != nil {
			return err
		}
	}
	return p.out.Flush()
}
