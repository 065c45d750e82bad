package commands

import (
	"cmp"
	"context"
	"io"
	"math"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

type outputOptions struct {
	query                exec.OutputQuery
	stdout, stderr       bool
	follow, plain, patch bool
	flags                []*option
}

func (a *app) outputVerb() *verb {
	o := &outputOptions{query: exec.NewOutputQuery()}
	count := between(0, math.MaxInt)
	cursor := func(text string) (int64, error) {
		n, err := count(text)
		return int64(n), err
	}
	o.flags = []*option{
		{name: "follow", short: 'f', usage: "go on until the task ends", set: into(&o.follow, parseBool)},
		{name: "tail", short: 'n', value: "N", usage: "only the last N lines", set: into(&o.query.Tail, count)},
		{name: "head", value: "N", usage: "only the first N lines", set: into(&o.query.Head, count)},
		{name: "max-bytes", value: "SIZE", usage: "at most this much: the end, or with a cursor the next page", set: into(&o.query.MaxBytes, units.ParseSize)},
		{name: "new", usage: "only what --new has not returned before", set: into(&o.query.New, parseBool)},
		{name: "since", value: "CURSOR", usage: "from this byte offset on", set: into(&o.query.Since, cursor)},
		{name: "stdout", usage: "only its stdout", set: into(&o.stdout, parseBool)},
		{name: "stderr", usage: "only its stderr", set: into(&o.stderr, parseBool)},
		{name: "plain", usage: "no escape codes, and only the last frame of a progress line", set: into(&o.plain, parseBool)},
		{name: "attempt", value: "N", usage: "only that attempt's output", set: into(&o.query.Attempt, between(1, math.MaxInt))},
		{name: "raw", usage: "an agent's log, instead of its last message", set: into(&o.query.Raw, parseBool)},
		{name: "patch", usage: "what a --worktree task changed", set: into(&o.patch, parseBool)},
	}
	return &verb{
		name: "output", aliases: []string{"logs"}, group: groupEveryday, args: "[FLAGS] TASK...", least: 1, most: many, flags: o.flags,
		summary: "Print a task's output",
		details: "Both streams are printed byte for byte, in the order in which they arrived. With several tasks,\n" +
			"each line starts with the name or id of its task.\n\n" +
			"JSON holds at most 64 KiB unless --max-bytes says otherwise (0 for no bound).",
		example: "tasks output web --tail 20\ntasks output web db -f\ntasks output web --new --plain",
		run: a.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
			if len(args) > 1 {
				return a.runOutputs(ctx, m, o, args)
			}
			return a.runOutput(ctx, m, o, args[0])
		}),
	}
}

func (o *outputOptions) resolve(structured bool) (exec.OutputQuery, error) {
	query := o.query
	if o.stdout != o.stderr {
		query.Stdout, query.Stderr = o.stdout, o.stderr
	}
	if query.WholeCharacters = structured; structured && query.MaxBytes == units.Unset {
		query.MaxBytes = exec.PageBytes
	}
	if query.MaxBytes == 0 {
		query.MaxBytes = units.Unset
	}
	if o.follow && structured && query.Tail == units.Unset && !query.New { // page by page, from the start
		query.Since = max(query.Since, 0)
	}
	for _, flag := range o.flags {
		if o.patch && flag.given && flag.name != "patch" {
			return query, atMostOne(o.flags, "patch", flag.name)
		}
	}
	return query, cmp.Or(atMostOne(o.flags, "head", "tail"), atMostOne(o.flags, "head", "follow"), atMostOne(o.flags, "new", "since"), atMostOne(o.flags, "new", "attempt"))
}

func (a *app) runOutput(ctx context.Context, m *exec.Manager, o *outputOptions, ref string) error {
	query, err := o.resolve(a.structured())
	if err != nil {
		return err
	}
	key, err := m.Resolve(ref)
	if err != nil {
		return err
	}
	if o.patch {
		return a.printPatch(m, key)
	}
	printer := a.newExcerptPrinter(a.out, o.plain)
	if o.follow {
		return m.Follow(a.whileRead(ctx), key, query, func(e *exec.Excerpt) error { return printer.print(e, e.Final()) })
	}
	excerpt, err := m.Output(key, query)
	if err != nil {
		return err
	}
	return printer.print(excerpt, true)
}

// patchDocument is the JSON of output --patch.
type patchDocument struct {
	Patch string `json:"patch"`
}

func (a *app) printPatch(m *exec.Manager, key task.Key) error {
	patch, err := m.Patch(key)
	if err != nil {
		return err
	}
	defer patch.Close()
	if !a.structured() {
		_, err = io.Copy(a.out, patch)
		return err
	}
	text, err := io.ReadAll(patch)
	if err != nil {
		return err
	}
	return show(a, patchDocument{string(text)}, silent)
}

// excerptPrinter prints one task's output, in one excerpt or in many.
type excerptPrinter struct {
	*app
	to      io.Writer
	plain   *textutil.Plain // nil unless it is in the way
	midLine bool
}

func (a *app) newExcerptPrinter(to io.Writer, plain bool) *excerptPrinter {
	p := &excerptPrinter{app: a, to: to}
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
		_, _ = p.Write([]byte("\n"))
	}
}

func (p *excerptPrinter) print(e *exec.Excerpt, last bool) error {
	if p.structured() {
		page, err := e.Page(p.plain != nil)
		if err != nil {
			return err
		}
		return cmp.Or(show(p.app, page, silent), p.out.Flush())
	}
	if e.Replaces() {
		p.endLine()
	}
	err := e.Copy(exec.Destination{Stdout: p, Stderr: p, Gap: p.noteGap})
	if last && e.IsAnswer() && p.screen().Terminal {
		p.endLine()
	}
	if last && p.plain != nil {
		err = cmp.Or(err, p.plain.Flush())
	}
	return cmp.Or(err, p.out.Flush())
}

func (a *app) noteGap(missing int64) {
	if a.out.Flush() == nil {
		a.note("%d bytes (%s) of output are missing here: dropped at the --max-output cap, or on a full disk", missing, units.Size(missing))
	}
}
