package commands

import (
	"context"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// pages is the JSON of output for several tasks, unless it follows them.
type pages struct {
	Tasks []*exec.Page `json:"tasks"`
}

func (o *outputOptions) printSeveral(ctx context.Context, m *exec.Manager, refs []string) error {
	query := o.resolve()
	if o.patch || o.query.Since != units.Unset {
		return fault.Invalidf("--patch and --since are for one task at a time")
	}
	tasks, err := m.Named(refs)
	if err != nil {
		return err
	}
	printExcerpt := o.prefixedPrinter(tasks)
	if o.follow {
		return m.Output.FollowAll(o.whileRead(ctx), tasks, query, func(i int, e *exec.Excerpt) error { return printExcerpt(i, e, e.Final()) })
	}
	document := pages{make([]*exec.Page, len(tasks))}
	for i, t := range tasks {
		excerpt, err := m.Output.Read(task.KeyOf(t.Owner, t.ID), query)
		if err != nil && i > 0 { // under --new, the pages so far cannot be had again
			return showPartial(o.printer, pages{document.Tasks[:i]}, err, silent)
		}
		if err != nil {
			return err
		}
		if o.structured() {
			document.Tasks[i], err = excerpt.Page(o.plain)
		} else {
			err = printExcerpt(i, excerpt, true)
		}
		if err != nil {
			return err
		}
	}
	return show(o.printer, document, silent)
}

// prefixedPrinter returns a function that prints an excerpt of one of the tasks, given its index.
func (o *outputOptions) prefixedPrinter(tasks []*exec.Task) func(i int, e *exec.Excerpt, last bool) error {
	prefixed := render.Prefixes(o.out, o.screen(), tasks)
	printers := make([]*excerptPrinter, len(tasks))
	for i := range tasks {
		printers[i] = newExcerptPrinter(o.printer, prefixed[i], o.plain)
	}
	return func(i int, e *exec.Excerpt, last bool) error {
		if err := printers[i].print(e, last); err != nil || !last {
			return err
		}
		if err := prefixed[i].Flush(); err != nil {
			return err
		}
		return o.out.Flush()
	}
}
