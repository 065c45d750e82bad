package commands

import (
	"context"
	"errors"
	"slices"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/units"
)

// pages is the JSON of output for several tasks, unless it follows them.
type pages struct {
	Tasks []*exec.Page `json:"tasks"`
}

func (o *outputOptions) printSeveral(ctx context.Context, m *exec.Manager) error {
	tasks, err := o.several(m)
	if err != nil {
		return err
	}
	defer m.Pin(tasks...)()
	printerFor := o.printersOf(tasks)
	if o.follow {
		return o.followSeveral(o.whileRead(ctx), m, tasks, printerFor)
	}
	document := pages{[]*exec.Page{}}
	for i, t := range tasks {
		excerpt, err := m.Output.Read(t.Key(), o.effectiveQuery())
		if o.selection.IsSet() && errors.Is(err, taskfs.ErrNoTask) { // removed since it was selected
			continue
		}
		if err != nil {
			return o.showFailure(document, err)
		}
		if o.structured() {
			err = document.add(excerpt)
		} else {
			err = printerFor(i).print(excerpt)
		}
		if err != nil {
			return o.showFailure(document, err)
		}
	}
	return show(o.printer, document, silent)
}

// showFailure keeps the pages so far, which under --new cannot be had again.
func (o *outputOptions) showFailure(document pages, failure error) error {
	if len(document.Tasks) == 0 {
		return failure
	}
	return showPartial(o.printer, document, failure, silent)
}

func (p *pages) add(excerpt *exec.Excerpt) error {
	page, err := excerpt.Page()
	if err != nil {
		return err
	}
	p.Tasks = append(p.Tasks, page)
	return nil
}

// several returns the tasks to print, in order.
func (o *outputOptions) several(m *exec.Manager) ([]*exec.Task, error) {
	if o.transcript {
		return nil, fault.Invalidf("--transcript is for one task at a time")
	}
	if o.patch || o.query.Since != units.Unset {
		return nil, fault.Invalidf("--patch and --since are for one task at a time")
	}
	tasks, err := m.Select.ToRead(o.selection)
	if err != nil {
		return nil, err
	}
	if o.selection.IsSet() {
		tasks = slices.DeleteFunc(tasks, func(t *exec.Task) bool { return o.query.Attempt > max(t.Attempt, 1) })
	}
	if o.noPrefix {
		slices.SortFunc(tasks, exec.OldestFirst)
	}
	return tasks, nil
}

// printersOf returns a function that makes the printer of one of the tasks, given its index.
func (o *outputOptions) printersOf(tasks []*exec.Task) func(i int) *excerptPrinter {
	query := o.effectiveQuery()
	if o.noPrefix {
		return func(int) *excerptPrinter {
			p := newExcerptPrinter(o.printer, o.out, query)
			p.endsLine = p.terminal || query.Timestamps // otherwise it is byte for byte, as cat is
			return p
		}
	}
	prefixed := render.Prefixes(o.out, o.screen(), tasks, o.follow)
	return func(i int) *excerptPrinter {
		p := newExcerptPrinter(o.printer, prefixed[i], query)
		p.endsLine = true
		return p
	}
}

func (o *outputOptions) followSeveral(ctx context.Context, m *exec.Manager, tasks []*exec.Task, printerFor func(int) *excerptPrinter) error {
	followers := make([]exec.Follower, len(tasks))
	for i, t := range tasks {
		followers[i] = o.follower(t, printerFor(i))
		followers[i].OfSet = o.selection.IsSet()
	}
	if !o.noPrefix {
		return m.Output.FollowAll(ctx, followers)
	}
	for one := range slices.Chunk(followers, 1) {
		if err := m.Output.FollowAll(ctx, one); err != nil {
			return err
		}
	}
	return nil
}
