package commands

import (
	"cmp"
	"context"
	"fmt"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type waitOptions struct {
	exec.WaitOptions
	ready   exec.Readiness
	timeout units.Duration
	flags   []*option
}

func (a *app) waitVerb() *verb {
	o := &waitOptions{timeout: units.Unset}
	o.flags = []*option{
		{name: "any", usage: "return at the first to finish, and print its id", set: into(&o.Any, parseBool)},
		{name: "fail-fast", usage: "cancel the rest at the first failure, and exit as that one", set: into(&o.FailFast, parseBool)},
		timeoutFlag(&o.timeout),
		{name: "until-output", value: "REGEX", usage: "wait only until the output matches", set: into(&o.ready.Output, exec.ParsePattern)},
		{name: "until-port", value: "PORT", usage: "wait only until this loopback port accepts connections", set: into(&o.ready.Port, between(1, 65535))},
	}
	return &verb{
		name: "wait", group: groupEveryday, args: "[FLAGS] [TASK...]", most: many, flags: o.flags,
		summary: "Wait for tasks, and exit as the first that did not complete",
		details: "With no task it covers your active tasks, and the finished ones that no wait has seen and no cancel\n" +
			"stopped; inside a task, that task's children. A script that relies on this should set TASKS_OWNER.",
		example: "tasks wait \"$id\" --timeout 5m\ntasks wait web --until-port 8080\ntasks wait --fail-fast",
		run:     a.managed(func(ctx context.Context, m *exec.Manager, args []string) error { return a.runWait(ctx, m, o, args) }),
	}
}

func (a *app) runWait(ctx context.Context, m *exec.Manager, o *waitOptions, refs []string) error {
	readiness := o.ready != exec.Readiness{}
	err := cmp.Or(atMostOne(o.flags, "any", "fail-fast", "until-output"), atMostOne(o.flags, "any", "fail-fast", "until-port"))
	if err == nil && readiness && len(refs) == 0 {
		err = fault.Invalidf("--until-output and --until-port need a task")
	}
	if err != nil {
		return err
	}
	tasks, err := m.Named(refs)
	if len(refs) == 0 {
		tasks, err = m.Outstanding()
	}
	if err != nil {
		return err
	}
	ctx, release := exec.WithTimeout(ctx, o.timeout)
	defer release()
	if readiness {
		return a.waitReady(ctx, m, tasks, o.ready)
	}
	o.Progress = a.waitProgress()
	waited, err := m.Wait(ctx, tasks, o.WaitOptions)
	if a.meter.Stop(); err != nil {
		return stillGoing(m, tasks, err)
	}
	err = show(a, exec.Tasks{Tasks: waited.Tasks}, func() {
		if o.Any {
			a.printIDs(waited.Tasks)
		}
		for _, t := range waited.Tasks {
			a.noteFailure(t)
		}
	})
	return cmp.Or[error](err, exitCode(waited.ExitCode()))
}

func (a *app) waitReady(ctx context.Context, m *exec.Manager, tasks []*exec.Task, want exec.Readiness) error {
	code := 0
	for i, t := range tasks {
		now, ready, err := m.WaitReady(ctx, t, want)
		if err != nil {
			return stillGoing(m, tasks[i:], err)
		}
		if tasks[i] = now; !ready {
			a.note("task %s ended before it was ready: %s", now.ID, render.Outcome(now))
			code = cmp.Or(now.Result.WaitCode(), task.ExitOther)
			break
		}
	}
	return cmp.Or[error](show(a, exec.Tasks{Tasks: tasks}, silent), exitCode(code))
}

// stillGoing adds to a timeout how the first unfinished task stands.
func stillGoing(m *exec.Manager, tasks []*exec.Task, err error) error {
	for _, t := range tasks {
		if fault.CodeOf(err) != fault.Timeout {
			break
		}
		if now, _ := m.Current(t); now != nil && now.Result == nil {
			return fmt.Errorf("%w; task %s goes on: %s", err, now.ID, render.Outcome(now))
		}
	}
	return err
}

func (a *app) noteFailure(t *exec.Task) {
	if t.Status != task.Completed {
		a.note("task %s %s", t.ID, render.Outcome(t))
	}
}
