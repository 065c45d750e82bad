package commands

import (
	"context"
	"math"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/units"
)

// lister lists tasks, for ls and for status with no task.
type lister struct {
	*env
	filter     exec.Filter
	layout     render.Layout
	fields     fieldOptions
	all, quiet bool
	watch      bool
	flags      option.Set
}

func newLister(e *env) *lister {
	o := &lister{env: e, filter: exec.Filter{Limit: exec.DefaultLimit}}
	o.flags = option.Set{
		{Name: "all", Short: 'a', Usage: "list every task", Excludes: []string{"limit"}, Value: option.Switch(&o.all)},
		{Name: "limit", Short: 'n', Arg: "N", Usage: "list this many besides the running ones (default 50)", Value: option.Number(&o.filter.Limit, 0, math.MaxInt)},
		{Name: "all-owners", Usage: "list every owner's tasks", Value: option.Switch(&o.filter.AllOwners)},
		{Name: "quiet", Short: 'q', Usage: "print only ids, with no default limit", Excludes: []string{"tree", "timeline", "watch"}, Value: option.Switch(&o.quiet)},
		{Name: "tree", Usage: "show each task under its parent", Value: option.Switch(&o.layout.Tree)},
		{Name: "timeline", Usage: "chart how long each task waited and ran", Value: option.Switch(&o.layout.Timeline)},
		{Name: "watch", Short: 'w', Usage: "keep the list up to date, until q or Ctrl-C", Value: option.Switch(&o.watch)},
	}
	o.flags = append(o.flags, o.fields.flags()...)
	o.flags = append(o.flags, selectorFlags(&o.filter.Selector)...)
	return o
}

// effectiveFilter is the filter that the flags ask for.
func (o *lister) effectiveFilter() exec.Filter {
	filter := o.filter
	hasNoDefaultLimit := o.quiet || o.fields.csv
	if o.all || hasNoDefaultLimit && !o.flags.Find("limit").Given() {
		filter.Limit = units.Unset
	}
	filter.InLine = o.screen().Terminal && !o.structured() && !o.quiet && len(o.fields.paths()) == 0
	return filter
}

func (o *lister) run(ctx context.Context, m *exec.Manager, _ []string) error {
	if o.fields.csv && o.structured() {
		return fault.Invalidf("--csv cannot be used with --json or --field")
	}
	filter := o.effectiveFilter()
	o.noteTypos(m.Select.Typos(filter.Selector, filter.AllOwners))
	o.layout.Columns = o.fields.paths()
	o.layout.CSV = o.fields.csv
	o.layout.Sorted = len(o.fields.sort) > 0
	o.layout.Owners = filter.AllOwners
	if o.watch {
		return o.watchList(ctx, m, filter)
	}
	if o.streams(filter) {
		return o.stream(m, filter)
	}
	list, err := o.list(m, filter)
	if err != nil {
		return err
	}
	o.noteAbsentFields(list.Tasks)
	return o.printList(list)
}

func (o *lister) printList(list *exec.List) error {
	return show(o.printer, list, func() {
		switch {
		case o.quiet:
			o.printIDs(list.Tasks)
		case len(list.Tasks) == 0 && !list.More && !o.fields.csv:
			o.note("no tasks")
		default:
			render.List(o.out, o.screen(), list.Tasks, o.layout, time.Now())
		}
		if list.More && o.out.Flush() == nil {
			o.note("there are more; tasks ls --all lists them")
		}
	})
}
