package commands

import (
	"cmp"
	"context"

	"tasks/exec"
	"tasks/exec/output"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/exec/terminal"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// submitter starts tasks and reports them, for run, restart and resume.
type submitter struct {
	bulk
	wait    bool
	isBatch bool
	attach  bool // to its terminal, while waiting
}

func newSubmitter(e *env) submitter { return submitter{bulk: bulk{env: e}} }

func (o *submitter) waitFlag() *option.Option {
	return &option.Option{Name: "wait", Short: 'w', Usage: "wait: relay its output, and exit as it does", Value: option.Switch(&o.wait)}
}

func (o *submitter) submit(ctx context.Context, m *exec.Manager, requests []*request.Request) error {
	if err := request.BindByDefault(requests); err != nil {
		return err
	}
	return o.submitWith(ctx, m, func(intent exec.Intent) (*exec.Submission, error) { return m.Submit(requests, intent) })
}

// admitFunc makes the tasks that a submitter reports.
type admitFunc func(exec.Intent) (*exec.Submission, error)

func (o *submitter) submitWith(ctx context.Context, m *exec.Manager, admit admitFunc) error {
	if o.wait && o.isBatch {
		return o.submitAndAwaitAll(ctx, m, admit)
	}
	if o.wait {
		return o.submitAndWait(ctx, m, admit)
	}
	submission, err := admit(exec.Intent{OnlyIDs: !o.structured()})
	if err != nil {
		return err
	}
	o.noteAdmissions(submission.Admissions)
	var resumed resumption
	resumed.count(submission.Admissions)
	o.noteResumption(resumed)
	if o.structured() {
		m.Refresh(submission)
	}
	return o.showAdmissions(submission, nil, func() {
		for _, id := range submission.IDs {
			o.println(id)
		}
	})
}

func (o *submitter) showAdmissions(submission *exec.Submission, failure error, text func()) error {
	failure = cmp.Or(failure, submission.Refusal)
	if o.isBatch {
		return showPartial(o.printer, bulkDocument{o.group, append([]exec.Admission{}, submission.Admissions...)}, failure, text)
	}
	return showPartial(o.printer, submission.Admissions[0], failure, text)
}

func (o *submitter) submitAndWait(ctx context.Context, m *exec.Manager, admit admitFunc) error {
	// Signals are caught from just before the tasks exist, but not while input is being read.
	interrupt := ctx
	intent := exec.Intent{Wait: true, Relay: !o.structured() && !o.attach, Attach: o.attach, BeforeAdmit: func() { interrupt = catchInterrupts(ctx) }}
	var destination *output.Destination
	if intent.Relay {
		destination = &output.Destination{Stdout: o.Out, Stderr: o.Err, Gap: o.noteGap}
	}
	submission, err := admit(intent)
	if err != nil {
		return err
	}
	o.noteAdmissions(submission.Admissions)
	o.noteHeld(submission.Tasks())
	if o.attach {
		t := submission.Admissions[0].Task
		// After an interrupt, Foreground stops the task.
		if err := o.attachTo(interrupt, m, t, terminal.NewConsole(o.In, o.Out)); err != nil && interrupt.Err() == nil {
			return o.noteDetached(m, t, exitCode(exitCodeOf(fault.Timeout)), err)
		}
	}
	finished, err := m.Waits.Foreground(interrupt, submission, exec.WaitOptions{Asking: o.noteApprovalsOnce()}, destination)
	if finished == nil {
		return o.showAdmissions(submission, cmp.Or(context.Cause(interrupt), err), silent)
	}
	if err != nil && !isClosedPipe(err) {
		return o.showAdmissions(submission, err, silent)
	}
	submission.Admissions[0].Task = finished
	readerLeft := err != nil
	err = o.showAdmissions(submission, nil, func() {
		// A command's own exit code, or a reader that has had enough, needs no comment.
		if failure := finished.Result.Error; !readerLeft && failure != nil && failure.Code != task.CodeExitStatus {
			o.noteFailure(finished)
		}
		o.noteCaveats(finished)
	})
	if err != nil {
		return err
	}
	return exitCode(finished.Result.WaitCode())
}

func (o *submitter) submitAndAwaitAll(ctx context.Context, m *exec.Manager, admit admitFunc) error {
	interrupt := ctx
	intent := m.BulkIntent(o.failFast)
	intent.BeforeAdmit = func() { interrupt = catchInterrupts(ctx) }
	submission, err := admit(intent)
	if err != nil {
		return err
	}
	if !o.structured() && !o.showOutput {
		o.printIDs(submission.Tasks())
		_ = o.out.Flush() // the error stays in the writer, and is reported at exit
	}
	return o.foreground(interrupt, m, func(options exec.BulkOptions) (*exec.Tally, error) { return m.AwaitAll(interrupt, submission, options) })
}
