package engine

import (
	"errors"
	"io"
	"slices"

	"tasks/exec/proc"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Caller is who submits tasks.
type Caller struct {
	Owner     string
	Enclosing string // the id of the task that it is inside, or empty
	Umask     int
}

// Intent is what a caller will do with the tasks that it submits. The zero value leaves
// them to run.
type Intent struct {
	Wait  bool
	Relay bool // the output of a single task, while waiting
	// Ready, if set, is called when all input has been read, and no task has yet been made.
	Ready func()
}

// Submission is what Submit made: an Admission for each request.
type Submission struct {
	Admissions []Admission
	Relay      *ipc.RelayReader // if the Intent asked for one, and a task was made
}

// Admission is the task that answers a request.
type Admission struct {
	Record   *task.Record
	Replayed bool // it was there before
}

// Submit admits all the requests or none. Those that may start have their slots when it returns.
func (e *Engine) Submit(caller Caller, requests []*request.Request, intent Intent) (*Submission, error) {
	config, err := e.root.Config()
	if err != nil {
		return nil, err
	}
	a := &admitter{
		caller: caller, intent: intent, requests: requests, config: config,
		env: callerEnvironment(), spools: map[*request.Input]*taskfs.Spool{},
	}
	preparer := request.NewPreparer(config, a.env, func(id string) bool {
		_, err := e.root.Load(task.KeyOf(caller.Owner, id))
		return id != "" && !errors.Is(err, taskfs.ErrNoTask)
	})
	for _, r := range requests {
		if err := preparer.Prepare(r); err != nil {
			return nil, r.Locate(err)
		}
	}
	if err := e.root.Create(); err != nil {
		return nil, err
	}
	defer a.closeSpools()
	if err := a.spoolInputs(e.root); err != nil {
		return nil, err
	}
	if intent.Ready != nil {
		intent.Ready()
	}
	proc.Context() // read it before the lock is taken
	tx, err := e.commit(a.admitAll)
	a.closeSpools()
	if err != nil {
		return nil, err
	}
	tx.spawn()
	for _, note := range preparer.Notes() {
		e.Warn(note)
	}
	if intent.Wait && !a.published() {
		// A failing disk let the admission commit, but not show. Any transaction completes it.
		if err := e.Transact(func(*Tx) error { return nil }); err != nil {
			return nil, err
		}
	}
	if !intent.Wait {
		e.warnOfBackends(a.submission.Admissions)
	}
	return &a.submission, nil
}

// published reports whether readers can find every task. A waiter would take one that it
// cannot find for removed.
func (a *admitter) published() bool {
	return !slices.ContainsFunc(a.submission.Admissions, func(admission Admission) bool {
		return !a.engine.root.Dir(admission.Record.Key()).Published()
	})
}

// spoolInputs stores each stdin once, before the lock is taken.
func (a *admitter) spoolInputs(root *taskfs.Root) error {
	for _, r := range a.requests {
		if r.Input == nil || r.ReplayOnly != nil || a.spools[r.Input] != nil {
			continue
		}
		spool, err := spoolInput(root, r.Input)
		if err != nil {
			return r.Locate(err)
		}
		a.spools[r.Input] = spool
	}
	return nil
}

func (a *admitter) closeSpools() {
	for _, spool := range a.spools {
		spool.Close()
	}
	clear(a.spools)
}

func spoolInput(root *taskfs.Root, input *request.Input) (*taskfs.Spool, error) {
	source, err := input.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return root.Spool(&boundedInput{source, task.MaxStdinBytes})
}

// boundedInput fails, where io.LimitReader would end, and blames the input and not the disk.
type boundedInput struct {
	source io.Reader
	left   int64
}

func (b *boundedInput) Read(buf []byte) (int, error) {
	n, err := b.source.Read(buf)
	b.left -= int64(n)
	switch {
	case b.left < 0:
		return 0, request.ErrStdinTooLong()
	case err != nil && err != io.EOF:
		return n, fault.Invalidf("cannot read the input: %w", fault.Reason(err))
	}
	return n, err
}
