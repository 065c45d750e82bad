package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// selectorFlags is the flags that describe a set of tasks, for every verb that takes one.
func selectorFlags(s *exec.Selector) option.Set {
	parseAge := func(text string) (*units.Duration, error) {
		age, err := units.ParseDuration(text)
		return &age, err
	}
	return option.Section("Selecting tasks", option.Set{
		{Name: "status", Arg: "STATUS", Usage: "those with this status", Value: statuses(&s.Statuses, task.Statuses()...)},
		{Name: "active", Usage: "those that are queued or running", Value: option.Switch(&s.Active)},
		{Name: "queue", Arg: "QUEUE", Usage: "those of this queue", Value: option.List(&s.Queues, option.NotBlank)},
		{Name: "group", Arg: "GROUP", Usage: "those of this group", Value: option.List(&s.Groups, option.NotBlank)},
		{Name: "meta", Arg: "KEY=VALUE", Usage: "those with this label", Value: option.Map(&s.Meta)},
		{Name: "newer-than", Arg: "DURATION", Usage: "those submitted within this time", Value: option.Parsed(option.KindDuration, &s.NewerThan, parseAge)},
		{Name: "here", Usage: "those that run in this directory, or under it", Value: option.Switch(&s.Here)},
	})
}

// selecting is managed, for a verb that has selectorFlags.
func (e *env) selecting(s *exec.Selector, run func(context.Context, *exec.Manager, []string) error) cli.Action {
	return e.managed(func(ctx context.Context, m *exec.Manager, args []string) error {
		e.noteTypos(m.Select.Typos(*s, false))
		return run(ctx, m, args)
	})
}

func (p *printer) noteTypos(typos []error) {
	for _, typo := range typos {
		p.noteError("", typo)
	}
}

// orLast is the tasks that were named, or else the newest.
func orLast(refs []string) []string {
	if len(refs) == 0 {
		return []string{task.Last}
	}
	return refs
}

// errNoTasks is for a verb that was given neither tasks nor a set, and has no default.
func errNoTasks(verb, example string) error {
	return fault.Invalidf("%s needs tasks, or flags that select some", verb).Hintf("try: tasks %s %s", verb, example)
}
