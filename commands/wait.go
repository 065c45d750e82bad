package commands

import (
	"context"
	"fmt"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/exec/ready"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/units"
)

type waitOptions struct {
	*env
	exec.WaitOptions
	selection exec.Selection
	ready     exec.Readiness
	ownChecks bool // --ready
	idle      bool
	timeout   units.Duration
}

func waitVerb(e *env) *cli.Verb {
	o := &waitOptions{env: e, timeout: units.Unset}
	flags := option.Set{
		{Name: "any", Usage: "return at the first to finish, and print its id", Excludes: []string{"fail-fast", "until-output", "until-port"}, Value: option.Switch(&o.Any)},
		{Name: "fail-fast", Usage: "at the first failure cancel all but --always tasks, and exit as that one", Excludes: []string{"until-output", "until-port"}, Value: option.Switch(&o.FailFast)},
		timeoutFlag(&o.timeout),
		{Name: "ready", Usage: "wait only until it is ready, by its own --ready-* checks", Excludes: []string{"any", "fail-fast", "until-output", "until-port", "until-idle"}, Value: option.Switch(&o.ownChecks)},
		{Name: "until-output", Arg: "REGEX", Usage: "wait only until the output matches", Value: option.Parsed(option.KindText, &o.ready.Output, output.ParsePattern)},
		{Name: "until-port", Arg: "PORT", Usage: "wait only until this loopback port accepts connections", Value: option.Number(&o.ready.Port, 1, ready.MaxPort)},
		{Name: "until-idle", Usage: "wait only until an agent needs an answer or has ended its turn", Excludes: []string{"fail-fast", "until-output", "until-port"}, Value: option.Switch(&o.idle)},
	}
	return &cli.Verb{
		Name: "wait", Group: groupEveryday, Args: "[FLAGS] [TASK...]", MaxArgs: cli.Many, Flags: append(flags, selectorFlags(&o.selection.Selector)...),
		Summary: "Wait for tasks, and exit as the first that did not complete",
		Details: "With no task or set it covers your active tasks, and the finished ones that no wait has seen and no\n" +
			"cancel stopped; inside a task, that task's children. A script that relies on this should set TASKS_OWNER.",
		Example: "tasks wait \"$id\" --timeout 5m\ntasks wait db --ready\ntasks wait web --until-port 8080\ntasks wait --queue gpu --fail-fast",
		Run:     e.selecting(&o.selection.Selector, o.run),
	}
}

func (o *waitOptions) run(ctx context.Context, m *exec.Manager, refs []string) error {
	o.selection.Refs = refs
	readiness := o.ownChecks || o.ready != exec.Readiness{}
	if o.ownChecks && o.selection.IsBlank() {
		return fault.Invalidf("--ready needs a task")
	}
	if readiness && o.selection.IsBlank() {
		return fault.Invalidf("--until-output and --until-port need a task")
	}
	tasks, err := m.Select.ToAwait(o.selection)
	if err != nil {
		return err
	}
	o.noteHeld(tasks)
	ctx, release := exec.WithTimeout(ctx, o.timeout)
	defer release()
	if readiness {
		return o.waitReady(ctx, m, tasks)
	}
	waited, err := o.wait(ctx, m, tasks)
	if err != nil {
		return explainTimeout(m, tasks, err)
	}
	err = show(o.printer, exec.Tasks{Tasks: waited.Tasks}, func() {
		if o.Any {
			o.printIDs(waited.Tasks)
		}
		for _, t := range waited.Tasks {
			o.noteState(t)
		}
	})
	if err != nil {
		return err
	}
	return exitCode(waited.ExitCode())
}

func (o *waitOptions) wait(ctx context.Context, m *exec.Manager, tasks []*exec.Task) (*exec.Waited, error) {
	if o.idle {
		return m.Waits.UntilIdle(ctx, tasks, o.Any)
	}
	o.Progress = o.waitProgress()
	o.Asking = o.noteApprovalsOnce()
	defer o.meter.Stop()
	return m.Waits.Wait(ctx, tasks, o.WaitOptions)
}

func (o *waitOptions) noteState(t *exec.Task) {
	switch {
	case t.Result != nil:
		o.noteFailure(t)
		o.noteCaveats(t)
	case t.Approval != nil:
		o.noteApproval(t)
	}
}

func (o *waitOptions) waitReady(ctx context.Context, m *exec.Manager, tasks []*exec.Task) error {
	defer m.Pin(tasks...)()
	var code exitCode
	for i, t := range tasks {
		now, isReady, err := o.awaitReady(ctx, m, t, o.ownChecks && o.selection.FollowsName(t))
		tasks[i] = now
		if err != nil {
			return explainTimeout(m, tasks[i:], err)
		}
		if !isReady {
			o.note("task %s ended before it was ready: %s", now.ID, render.Outcome(now))
			code = exitNotReady(now)
			break
		}
	}
	if err := show(o.printer, exec.Tasks{Tasks: append([]*exec.Task{}, tasks...)}, silent); err != nil {
		return err
	}
	return code
}

// awaitReady returns the task that it came to, even with an error. If it follows, a task that ends
// unready gives way to its restart.
func (o *waitOptions) awaitReady(ctx context.Context, m *exec.Manager, t *exec.Task, follows bool) (now *exec.Task, isReady bool, err error) {
	now, isReady, err = m.Waits.Ready(ctx, t, o.ready, func(text string) { o.note("%s", text) })
	if err != nil {
		return t, false, err
	}
	if isReady || !follows {
		return now, isReady, nil
	}
	next, err := m.Output.RestartOf(now)
	if next == nil {
		return now, false, err
	}
	defer m.Pin(next)()
	o.noteRestarted(next)
	return o.awaitReady(ctx, m, next, follows)
}

// explainTimeout adds to a timeout how the first unfinished task stands.
func explainTimeout(m *exec.Manager, tasks []*exec.Task, err error) error {
	if fault.CodeOf(err) != fault.Timeout {
		return err
	}
	for _, t := range tasks {
		now, _ := m.Current(t) // the timeout is the error to report
		if now != nil && now.Result == nil {
			return fmt.Errorf("%w; task %s goes on: %s", err, now.ID, render.Outcome(now))
		}
	}
	return err
}
