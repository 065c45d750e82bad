package commands

import (
	"bufio"
	"context"
	"fmt"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/exec/request/option"
	"tasks/exec/terminal"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

type attachOptions struct {
	*env
	console terminal.Console
}

func attachVerb(e *env) *cli.Verb {
	o := &attachOptions{env: e, console: terminal.NewConsole(e.In, e.Out)}
	return &cli.Verb{
		Name: "attach", Group: groupSteering, Args: "[FLAGS] [TASK]", MaxArgs: 1,
		Flags: option.Set{
			{Name: "read-only", Short: 'r', Usage: "only watch: send no keys, and leave its size alone", Value: option.Switch(&o.console.ReadOnly)},
			{
				Name: "detach-key", Arg: "KEY", Usage: "leave with this key, such as C-q (default " + terminal.DefaultDetachKey + ")",
				Value: option.Parsed(option.KindText, &o.console.DetachKey, terminal.ParseDetachKey),
			},
		},
		TaskStatuses: []task.Status{task.Running, task.Queued},
		Summary:      "Sit at a task's terminal",
		Details: "Ctrl-\\ leaves the task running. If the task ends, attach exits as it did. With no task it is\n" +
			"the newest, @.\n\n" +
			"Of a task that was run without -t, it follows the output. If that was run with -i, each line of\n" +
			"stdin is sent to it as a message.",
		Example: "tasks run --name py -it -- python3\ntasks attach py",
		Run:     e.managed(o.run),
	}
}

func (o *attachOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	if o.structured() {
		return fault.Invalidf("attach prints no JSON").Hintf("read a terminal with: tasks output --screen --json")
	}
	ref := orLast(args)[0]
	t, err := m.Status(ref)
	if err != nil {
		return err
	}
	defer m.Pin(t)()
	ctx = catchInterrupts(ctx)
	restore, err := o.console.QuitOnDetachKey()
	if err != nil {
		return err
	}
	defer restore()
	byName := ref == t.Name // a name goes on with the task that restarts it
	if !t.HasTerminal() {
		return o.noteDetached(m, t, 0, o.follow(ctx, m, t, byName))
	}
	if !o.console.IsTerminal() {
		return fault.Invalidf("attaching to task %s needs a terminal on stdin and stdout", t.ID).
			Hintf("a program can use: tasks output %[1]s --screen, and tasks msg %[1]s --keys KEYS", t.ID)
	}
	for {
		if err := o.attachTo(ctx, m, t, o.console); err != nil {
			return o.noteDetached(m, t, 0, err)
		}
		waited, err := m.Waits.Wait(ctx, []*exec.Task{t}, exec.WaitOptions{})
		if err != nil {
			return err
		}
		if !byName {
			return o.exitAs(waited)
		}
		t, err = m.Output.RestartOf(waited.Tasks[0])
		if err != nil {
			return err
		}
		if t == nil {
			return o.exitAs(waited)
		}
		o.noteRestarted(t)
	}
}

func (o *attachOptions) exitAs(waited *exec.Waited) error {
	if t := waited.Tasks[0]; t.Result.Error != nil && t.Result.Error.Code != task.CodeExitStatus {
		o.noteFailure(t)
	}
	return exitCode(waited.ExitCode())
}

// attachTail is how many lines of earlier output stand in for a screen.
const attachTail = 100

// follow is attach for a task that has no terminal.
func (o *attachOptions) follow(ctx context.Context, m *exec.Manager, t *exec.Task, byName bool) error {
	query := output.NewQuery()
	query.Follows = true
	if o.screen().Terminal {
		query.Tail = attachTail
	}
	printer := newExcerptPrinter(o.printer, o.out, query)
	follower := printer.follower(t)
	recipient := t.ID
	if byName {
		recipient = t.Name
		follower.Restarted = func(next *exec.Task) {
			t = next
			printer.restart(next)
		}
	}
	if t.IsInteractive() && t.Result == nil && !o.console.ReadOnly {
		go o.sendLines(ctx, m, recipient)
	}
	err := untilQuit(o.whileRead(ctx), func(ctx context.Context) error { return m.Output.FollowAll(ctx, []exec.Follower{follower}) })
	if err != nil {
		return err
	}
	waited, err := m.Waits.Wait(ctx, []*exec.Task{t}, exec.WaitOptions{})
	if err != nil {
		return err
	}
	return o.exitAs(waited)
}

// sendLines sends each line of stdin once the one before has been delivered, so that a file does
// not overflow the inbox. The end of stdin leaves the task's input open. It runs beside the
// printing of output, so it must not write to stdout.
func (o *attachOptions) sendLines(ctx context.Context, m *exec.Manager, ref string) {
	lines := bufio.NewScanner(o.In)
	lines.Buffer(nil, task.MaxMessageBytes+len("\r\n"))
	for lines.Scan() {
		err := deliverLine(ctx, m, ref, lines.Text())
		if err != nil && ctx.Err() == nil {
			o.warn(err)
		}
	}
	if err := lines.Err(); err != nil {
		o.warn(fmt.Errorf("no more of stdin is sent: %w", err))
	}
}

// deliverLine waits for the task to run, which one that is being restarted does not yet.
func deliverLine(ctx context.Context, m *exec.Manager, ref, line string) error {
	t, err := m.Status(ref)
	if err != nil {
		return err
	}
	if err := m.Inbox.AwaitRunning(ctx, t); err != nil {
		return err
	}
	receipt, err := m.Inbox.Send(t.ID, &line, false)
	if err != nil {
		return err
	}
	return m.Inbox.AwaitDelivery(ctx, receipt)
}
