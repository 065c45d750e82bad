package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/exec/project"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

type upOptions struct {
	*env
	file    string
	follow  bool
	timeout units.Duration
	report  *upPrinter
}

func upVerb(e *env) *cli.Verb {
	o := &upOptions{env: e, timeout: units.Unset, report: newUpPrinter(e.printer)}
	return &cli.Verb{
		Name: "up", Group: groupProjects, Args: "[FLAGS] [NAME...]", MaxArgs: cli.Many, CompleteArg: offerEntries,
		Flags: option.Set{
			{Name: "file", Arg: option.ArgFile, Usage: "the project's file, instead of the nearest", Value: option.Word(&o.file)},
			{Name: "follow", Short: 'f', Usage: "follow their output; Ctrl-C leaves them running", Value: option.Switch(&o.follow)},
			timeoutFlag(&o.timeout),
		},
		Summary: "Start the services of tasks.toml or a Procfile, and wait until they are ready",
		Details: "It reads the nearest such file, and the .env beside it. Each [tasks.NAME] table has the keys of a\n" +
			"batch line. With names, it starts those and what they need. Run again, it restarts only what has changed.",
		Example: "tasks up\ntasks up -f web\ntasks up --file Procfile.dev",
		Run:     e.managed(o.run),
	}
}

func (o *upOptions) run(ctx context.Context, m *exec.Manager, names []string) error {
	submission, err := o.start(m, names)
	if err != nil {
		return err
	}
	defer m.Pin(submission.Tasks()...)()
	ctx = catchInterrupts(ctx)
	var failed *exec.Task
	if o.follow {
		failed, err = o.awaitAndFollow(o.whileRead(ctx), m, submission)
	} else {
		failed, err = o.await(ctx, m, submission)
	}
	if _, interrupted := errors.AsType[exitCode](err); interrupted {
		o.note("the tasks go on; tasks down stops them")
		return err
	}
	if failed != nil {
		o.noteNotUp(m, failed)
	}
	if !o.follow {
		err = showPartial(o.printer, bulkDocument{Tasks: submission.Admissions}, err, func() { o.printIDs(submission.Tasks()) })
	}
	if err != nil || failed == nil {
		return err
	}
	return exitNotReady(failed)
}

func (o *upOptions) start(m *exec.Manager, names []string) (*exec.Submission, error) {
	file, all, err := readProject(o.file)
	if err != nil {
		return nil, err
	}
	entries, err := project.Select(all, names)
	if err != nil {
		return nil, err
	}
	if err := request.BindByDefault(project.Requests(entries)); err != nil {
		return nil, err
	}
	submission, err := m.Projects.Up(entries)
	if err != nil {
		return nil, err
	}
	for _, t := range m.Projects.Undefined(file, project.Names(all)) {
		o.note("%s is no longer in %s, but is still %s; tasks down %s stops it", t.Name, file.Name, t.Status, textutil.ShellLine([]string{t.Name}))
	}
	return submission, nil
}

func (o *upOptions) await(ctx context.Context, m *exec.Manager, submission *exec.Submission) (failed *exec.Task, err error) {
	ctx, release := exec.WithTimeout(ctx, o.timeout)
	defer release()
	failed, err = m.Projects.AwaitUp(ctx, submission, exec.UpReport{Up: o.report.noteUp, Blocked: o.report.noteBlocked})
	if fault.CodeOf(err) != fault.Timeout {
		return failed, err
	}
	for _, status := range []task.Status{task.Running, task.Queued} { // one that runs has a log to show
		for _, a := range submission.Admissions {
			if a.Status == status && !a.Ready && !a.Held { // a held task counts as up
				return a.Task, fmt.Errorf("%w; %s goes on, and is not ready", err, a.Name)
			}
		}
	}
	return nil, err
}

// awaitAndFollow follows from the start, since output is most wanted from a task that is slow to come up.
func (o *upOptions) awaitAndFollow(ctx context.Context, m *exec.Manager, submission *exec.Submission) (failed *exec.Task, err error) {
	following, stop := context.WithCancel(ctx)
	defer stop()
	followers := o.report.followers(submission)
	defer o.report.yieldLine()
	var followErr error
	var follower sync.WaitGroup
	follower.Go(func() { followErr = m.Output.FollowAll(following, followers) })
	failed, err = o.await(ctx, m, submission)
	if failed == nil && err == nil {
		follower.Wait()
		return nil, followErr
	}
	stop()
	follower.Wait()
	return failed, err
}

// lastLines is how much is shown of a log that began earlier, or of a task that is not up.
const lastLines = 10

// noteNotUp says how a task stands, with the end of its log.
func (o *upOptions) noteNotUp(m *exec.Manager, t *exec.Task) {
	o.note("%s is not ready: task %s %s", t.Name, t.ID, render.Outcome(t))
	if t.Result != nil {
		o.noteCaveats(t)
	}
	log, err := endOfLog(m, t)
	if err != nil {
		o.warn(err)
	}
	for line := range strings.Lines(textutil.PlainText(log)) {
		o.printStderr("  | " + strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", " "))
	}
}

func endOfLog(m *exec.Manager, t *exec.Task) (string, error) {
	query := output.NewQuery()
	query.Tail = lastLines
	query.MaxBytes = task.PreviewBytes
	excerpt, err := m.Output.Read(t.Key(), query)
	if err != nil {
		return "", err
	}
	return excerpt.Text()
}
