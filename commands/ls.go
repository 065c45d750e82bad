package commands

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type lsOptions struct {
	filter             exec.Filter
	layout             render.Layout
	all, active, quiet bool
	watch              bool
	flags              []*option
}

func newLsOptions() *lsOptions {
	o := &lsOptions{filter: exec.Filter{Limit: exec.DefaultLimit}}
	o.flags = []*option{
		{name: "all", short: 'a', usage: "list every task", set: into(&o.all, parseBool)},
		{name: "limit", short: 'n', value: "N", usage: "list this many besides the running ones (default 50)", set: into(&o.filter.Limit, between(0, math.MaxInt))},
		{name: "status", value: "STATUS", usage: "only tasks with this status (repeatable)", set: statuses(&o.filter.Statuses, task.Statuses()...)},
		{name: "active", usage: "only queued and running tasks", set: into(&o.active, parseBool)},
		{name: "meta", value: "KEY=VALUE", usage: "only tasks with this label (repeatable)", set: labels(&o.filter.Meta)},
		{name: "all-owners", usage: "list every owner's tasks", set: into(&o.filter.AllOwners, parseBool)},
		{name: "quiet", short: 'q', usage: "print only ids, with no default limit", set: into(&o.quiet, parseBool)},
		{name: "tree", usage: "show each task under its parent", set: into(&o.layout.Tree, parseBool)},
		{name: "timeline", usage: "chart how long each task waited and ran", set: into(&o.layout.Timeline, parseBool)},
		{name: "watch", short: 'w', usage: "keep the list up to date, until q or Ctrl-C", set: into(&o.watch, parseBool)},
	}
	return o
}

func (a *app) lsVerb() *verb {
	o := newLsOptions()
	return &verb{
		name: "ls", aliases: []string{"list"}, group: groupEveryday, args: "[FLAGS]", flags: o.flags,
		summary: "List the running tasks and the newest others",
		details: "A terminal gets the columns that fit, and anything else gets them all, uncut. There, and with --json,\n" +
			"--watch prints the list again whenever it has changed.",
		example: "tasks ls\ntasks ls --status failed --meta branch=main\ntasks ls --watch --tree",
		run:     a.managed(func(ctx context.Context, m *exec.Manager, _ []string) error { return a.runLs(ctx, m, o) }),
	}
}

func (o *lsOptions) resolve() (exec.Filter, error) {
	filter := o.filter
	if o.all || o.quiet && !findOption(o.flags, "limit").given {
		filter.Limit = units.Unset
	}
	if o.active && slices.ContainsFunc(filter.Statuses, func(s task.Status) bool { return !s.Active() }) {
		return filter, fault.Invalidf("--active rules out a final --status")
	} else if o.active && len(filter.Statuses) == 0 {
		filter.Statuses = []task.Status{task.Queued, task.Running}
	}
	return filter, cmp.Or(
		atMostOne(o.flags, "all", "limit"), atMostOne(o.flags, "quiet", "tree"), atMostOne(o.flags, "quiet", "timeline"),
		atMostOne(o.flags, "quiet", "watch"),
	)
}

func (a *app) runLs(ctx context.Context, m *exec.Manager, o *lsOptions) error {
	filter, err := o.resolve()
	if err != nil {
		return err
	}
	if o.layout.Owners = filter.AllOwners; o.watch {
		return a.watchList(ctx, m, o, filter)
	}
	list, err := m.List(filter)
	if err != nil {
		return err
	}
	return a.printList(list, o)
}

func (a *app) printList(list *exec.List, o *lsOptions) error {
	return show(a, list, func() {
		switch {
		case o.quiet:
			a.printIDs(list.Tasks)
		case len(list.Tasks) == 0 && !list.More:
			a.note("no tasks")
		default:
			render.List(a.out, a.screen(), list.Tasks, o.layout, time.Now())
		}
		if list.More && a.out.Flush() == nil {
			a.note("there are more; tasks ls --all lists them")
		}
	})
}
