package commands

import (
	"cmp"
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

// runOutputs is output for several tasks.
func (a *app) runOutputs(ctx context.Context, m *exec.Manager, o *outputOptions, refs []string) error {
	query, err := o.resolve(a.structured())
	if err != nil {
		return err
	} else if o.patch || o.query.Since != units.Unset {
		return fault.Invalidf("--patch and --since are for one task at a time")
	}
	tasks, err := m.Named(refs)
	if err != nil {
		return err
	}
	printExcerpt := a.prefixedPrinter(tasks, o.plain)
	if o.follow {
		return m.FollowAll(a.whileRead(ctx), tasks, query, func(i int, e *exec.Excerpt) error { return printExcerpt(i, e, e.Final()) })
	}
	document := pages{make([]*exec.Page, len(tasks))}
	for i, t := range tasks {
		excerpt, err := m.Output(task.KeyOf(t.Owner, t.ID), query)
		if err == nil && a.structured() {
			document.Tasks[i], err = excerpt.Page(o.plain)
		} else if err == nil {
			err = printExcerpt(i, excerpt, true)
		}
		if err != nil {
			return err
		}
	}
	return show(a, document, silent)
}

// prefixedPrinter returns a function that prints an excerpt of one of the tasks, given its index.
func (a *app) prefixedPrinter(tasks []*exec.Task, plain bool) func(i int, e *exec.Excerpt, last bool) error {
	prefixed := render.Prefixes(a.out, a.screen(), tasks)
	printers := make([]*excerptPrinter, len(tasks))
	for i := range tasks {
		printers[i] = a.newExcerptPrinter(prefixed[i], plain)
	}
	return func(i int, e *exec.Excerpt, last bool) error {
		if err := printers[i].print(e, last); err != nil || !last {
			return err
		}
		return cmp.Or(prefixed[i].Flush(), a.out.Flush())
	}
}
