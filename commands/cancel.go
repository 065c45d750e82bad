package commands

import (
	"cmp"
	"context"
	"strings"

	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/units"
)

type cancelOptions struct {
	exec.CancelOptions
	all, force bool
}

func (a *app) cancelVerb() *verb {
	o := &cancelOptions{CancelOptions: exec.CancelOptions{Grace: units.Unset}}
	return &verb{
		name: "cancel", group: groupEveryday, args: "[FLAGS] TASK... | --all", most: many,
		flags: []*option{
			{name: "all", usage: "stop all your active tasks; inside a task, its descendants", set: into(&o.all, parseBool)},
			{name: "grace", value: "DURATION", usage: "time between TERM and KILL, instead of the task's own", set: into(&o.Grace, units.ParseDuration)},
			{name: "force", usage: "KILL at once", set: into(&o.force, parseBool)},
			{name: "no-wait", usage: "return as soon as the request is stored", set: into(&o.NoWait, parseBool)},
			{name: "if-active", usage: "a task that has already finished is no error", set: into(&o.IfActive, parseBool)},
		},
		summary: "Stop tasks, their descendants, and every process that they started",
		details: "It returns when the processes are gone and the outcome is stored, and prints the ids that it stopped.\n" +
			"A script that uses --all should set TASKS_OWNER, so that it reaches only its own tasks.",
		example: "tasks cancel web\ntasks cancel --all --grace 2s",
		run:     a.managed(func(ctx context.Context, m *exec.Manager, args []string) error { return a.runCancel(ctx, m, o, args) }),
	}
}

func (a *app) runCancel(ctx context.Context, m *exec.Manager, o *cancelOptions, refs []string) (err error) {
	if o.all == (len(refs) > 0) {
		return fault.Invalidf("cancel needs either tasks or --all").Hintf("usage: tasks cancel TASK..., or tasks cancel --all")
	}
	if o.force {
		o.Grace = 0
	}
	var done *exec.Cancellation
	if o.all {
		done, err = m.CancelAll(ctx, o.CancelOptions)
	} else {
		done, err = m.Cancel(ctx, refs, o.CancelOptions)
	}
	if warning := done.PersistenceWarning; warning != nil {
		for _, failure := range warning.Failures {
			a.note("warning: task %s was stopped, but that could not be stored yet: %s", failure.ID, failure.Error)
		}
	}
	if err != nil && a.structured() {
		return err
	}
	return cmp.Or(show(a, done, func() {
		if done.Replayed {
			a.note("replayed: already stopping, and the first request stands")
		}
		if done.Cancelled {
			a.println(strings.Join(done.CancelledIDs, "\n"))
		}
	}), err)
}
