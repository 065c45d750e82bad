package commands

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"tasks/exec"
	"tasks/exec/request"
	"tasks/taskfs/task"
)

// submitOptions is what run, restart and resume have in common.
type submitOptions struct {
	wait     bool
	failFast bool
	many     bool // a batch
}

func (o *submitOptions) waitFlag() *option {
	return &option{name: "wait", short: 'w', usage: "stay in the foreground: relay its output, and exit as it does", set: into(&o.wait, parseBool)}
}

// admissions is the JSON of a batch.
type admissions struct {
	Tasks []exec.Admission `json:"tasks"`
}

func (a *app) submit(ctx context.Context, m *exec.Manager, requests []*request.Request, o submitOptions) error {
	if err := bindByDefault(requests); err != nil {
		return err
	}
	if o.wait {
		return a.submitAndWait(ctx, m, requests, o)
	}
	submission, err := m.Submit(requests, exec.Intent{})
	if err != nil {
		return err
	}
	if a.noteReplays(submission); a.structured() {
		m.Refresh(submission)
	}
	return a.showAdmissions(submission, o.many, func() { a.printIDs(submission.Tasks(false)) })
}

func bindByDefault(requests []*request.Request) error {
	text := os.Getenv(request.EnvBindPID)
	for _, r := range requests {
		if r.BindPID != 0 || text == "" {
			continue
		}
		pid, err := parsePID(text)
		if err != nil {
			return fmt.Errorf("%s: %w", request.EnvBindPID, err)
		}
		r.BindPID = pid
	}
	return nil
}

func (a *app) showAdmissions(submission *exec.Submission, many bool, text func()) error {
	if many {
		return show(a, admissions{append([]exec.Admission{}, submission.Admissions...)}, text)
	}
	return show(a, submission.Admissions[0], text)
}

func (a *app) printIDs(tasks []*exec.Task) {
	for _, t := range tasks {
		a.println(t.ID)
	}
}

func (a *app) noteReplays(submission *exec.Submission) {
	for _, admission := range submission.Admissions {
		if admission.Admission == exec.Replayed {
			a.note("replayed: task %s already exists (%s), so nothing was started", admission.ID, admission.Status)
		}
	}
}

func (a *app) submitAndWait(ctx context.Context, m *exec.Manager, requests []*request.Request, o submitOptions) error {
	// Signals are caught from just before the tasks exist, but not while input is being read.
	interrupt := ctx
	intent := exec.Intent{Wait: true, Relay: !o.many && !a.structured(), Ready: func() { interrupt = catchInterrupts(ctx) }}
	var destination *exec.Destination
	if intent.Relay {
		destination = &exec.Destination{Stdout: a.Out, Stderr: a.Err, Gap: a.noteGap}
	}
	submission, err := m.Submit(requests, intent)
	if err != nil {
		return err
	}
	if a.noteReplays(submission); o.many && !a.structured() {
		a.printIDs(submission.Tasks(false))
		_ = a.out.Flush()
	}
	options := exec.WaitOptions{FailFast: o.failFast}
	if o.many {
		options.Progress = a.waitProgress()
	}
	waited, err := m.Foreground(interrupt, submission, options, destination)
	if a.meter.Stop(); waited == nil {
		return cmp.Or(context.Cause(interrupt), err)
	} else if err != nil && !isClosedPipe(err) {
		return err
	}
	submission.Replace(waited.Tasks)
	err = a.showAdmissions(submission, o.many, func() {
		for _, t := range waited.Tasks {
			// A command's own exit code, or a reader that has had enough, needs no comment.
			if o.many || err == nil && t.Result.Error != nil && t.Result.Error.Code != task.CodeExitStatus {
				a.noteFailure(t)
			}
		}
	})
	return cmp.Or[error](err, exitCode(waited.ExitCode()))
}

// catchInterrupts ends a context at the first TERM, INT or HUP, with the exit code that the
// signal would have caused. A second one is not caught.
func catchInterrupts(parent context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(parent)
	signals := []os.Signal{syscall.SIGTERM, syscall.SIGINT}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, signals...)
	go func() {
		sig, _ := (<-caught).(syscall.Signal)
		cancel(exitCode(task.ExitSignalBase + int(sig)))
		time.Sleep(repeatedSignal)
		signal.Stop(caught)
	}()
	return ctx
}

// repeatedSignal is how soon another signal counts as the same one: timeout(1) and closing
// terminals send two, and the stop must be stored before the second can kill.
const repeatedSignal = time.Second
