package engine

import (
	"errors"
	"slices"
	"time"

	"tasks/exec/backend/registry"
	"tasks/exec/proc"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/stack"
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
	// Attach means that the caller will attach to the task's terminal at once.
	Attach bool
	// Continues means that the requests follow others of the same run, which set its terms.
	Continues bool
	// FailFast, if set, is given to each task, unless they are so many as to be staged.
	FailFast task.FailFast
	// OnlyIDs means that the caller needs no more of a new command than its id.
	OnlyIDs bool
	// BeforeAdmit, if set, is called from another goroutine when all input has been read. No
	// task is committed until it has returned.
	BeforeAdmit func()
}

// Submission is what Submit made: an Admission for each request.
type Submission struct {
	Admissions []Admission
	Relay      *ipc.RelayReader // if the Intent asked for one, and a task was made

	// Of a Restart or an Up.
	Refusals []error
	Stopped  []*task.Record
}

// Admission is the task that answers a request.
type Admission struct {
	ID       string
	Record   *task.Record // it may be nil, if the Intent is OnlyIDs
	Replayed bool         // it was there before
	Resumed  bool         // and it does the request's part of its group, or has done it
	Restarts *task.Record // the old task, in a Restart
	Dropped  []string     // the ids of that task's unmet dependencies, which the new one lacks

	request    *request.Request // nil if another admission is checked in its stead
	supersedes []request.Try    // as the request has it
}

// ExpectSubmission starts reading this process's context, which admitting a task needs and
// opening the root does not.
func ExpectSubmission() {
	if hasFilesToSpare() {
		go func() {
			stack.Grow()
			proc.Context()
		}()
	}
}

// hasFilesToSpare reports whether other work may go on beside a transaction, and neither run out
// of descriptors.
func hasFilesToSpare() bool {
	const enough = 64
	return proc.DescriptorLimit() >= enough
}

// Submit admits all the requests or none. Those that may start have their slots when it returns.
func (e *Engine) Submit(caller Caller, requests []*request.Request, intent Intent) (*Submission, error) {
	a, err := e.newAdmitter(caller, intent)
	if err != nil {
		return nil, err
	}
	a.search = e.spawner.findStandby(requests)
	defer a.search.dismiss()
	if err := a.prepare(requests); err != nil {
		return nil, err
	}
	if err := a.storeInputs(requests); err != nil {
		return nil, err
	}
	return a.transact(func() error {
		for _, r := range requests {
			if err := a.admit(r); err != nil {
				return r.Locate(err)
			}
		}
		return nil
	})
}

// SubmitBatch is Submit for the requests of a file, which may be very many.
func (e *Engine) SubmitBatch(caller Caller, batch *request.Batch, intent Intent) (*Submission, error) {
	a, err := e.newAdmitter(caller, intent)
	if err != nil {
		return nil, err
	}
	models, err := batch.Prepare(a.preparer)
	if err != nil {
		return nil, err
	}
	if a.worthStaging(batch) {
		a.large = batch
		a.intent.FailFast = task.FailFast{} // so many are stopped in slices, by the caller
	}
	if err := a.storeInputs(models); err != nil {
		return nil, err
	}
	return a.transact(func() error {
		for i := range batch.Len() {
			r := batch.At(i)
			if err := a.admit(&r); err != nil {
				return r.Locate(err)
			}
		}
		return nil
	})
}

func (e *Engine) newAdmitter(caller Caller, intent Intent) (*admitter, error) {
	config, err := e.root.Settings().Config()
	if err != nil {
		return nil, err
	}
	env := callerEnvironment()
	taken := func(id string) bool {
		_, err := e.root.Load(task.KeyOf(caller.Owner, id))
		return id != "" && !errors.Is(err, taskfs.ErrNoTask)
	}
	return &admitter{
		engine: e, caller: caller, intent: intent, config: config, env: env, preparer: request.NewPreparer(config, env, taken),
		spools: spools{}, stored: map[int64][]string{}, programs: programCache{}, projectsUpAt: map[string]time.Time{},
	}, nil
}

// prepare checks and completes the requests, before any lock is taken.
func (a *admitter) prepare(requests []*request.Request) error {
	for _, r := range requests {
		if err := a.preparer.Prepare(r); err != nil {
			return r.Locate(err)
		}
	}
	return nil
}

// storeInputs spools the stdin of the requests. Unless it fails, transact must follow, to close the spools.
func (a *admitter) storeInputs(requests []*request.Request) error {
	if err := a.engine.root.Create(); err != nil {
		return err
	}
	err := a.spools.fill(a.engine.root, requests)
	if err != nil {
		a.spools.close()
	}
	return err
}

// transact commits what addTasks adds under the lock, and spawns the tasks that may start.
func (a *admitter) transact(addTasks func() error) (*Submission, error) {
	if a.intent.BeforeAdmit != nil {
		a.beforeAdmit.Go(a.intent.BeforeAdmit)
		defer a.beforeAdmit.Wait()
	}
	proc.Context() // read it before the lock is taken
	tx, err := a.tryStaging()
	if !a.staged {
		tx, err = a.engine.commit(func(tx *Tx) error {
			if err := a.admitAll(tx, addTasks); err != nil {
				return err
			}
			return supersede(tx, a.caller.Owner, a.submission.Admissions)
		})
	}
	a.spools.close()
	if err != nil {
		return nil, err
	}
	if err := a.followCommit(tx); err != nil {
		return nil, err
	}
	return &a.submission, nil
}

// followCommit spawns what a committed admission calls for, completes it, and gives its warnings.
func (a *admitter) followCommit(tx *Tx) error {
	e := a.engine
	tx.standby = a.search
	tx.spawn()
	for _, record := range a.submission.Stopped {
		e.ContinueSupervisor(record)
	}
	if a.staged {
		e.Warn(a.supersedeInSlices()) // the tasks are admitted all the same
	}
	if !a.intent.Continues { // else they came with the run's first requests
		e.Warn(errors.Join(a.preparer.Notes()...))
	}
	if a.intent.Wait && !a.published() {
		// A failing disk let the admission commit, but not show. Any transaction completes it.
		if err := e.Transact(func(*Tx) error { return nil }); err != nil {
			return err
		}
	}
	if !a.intent.Wait && !a.intent.Continues {
		a.warnOfBackends()
	}
	return nil
}

// published reports whether readers can find every task. A waiter would take one that it
// cannot find for removed.
func (a *admitter) published() bool {
	return !slices.ContainsFunc(a.submission.Admissions, func(admission Admission) bool {
		return !a.engine.root.Dir(admission.Record.Key()).Published()
	})
}

// warnOfBackends passes on the caveat of each back end that one of the new tasks will run on.
func (a *admitter) warnOfBackends() {
	e := a.engine
	for _, remote := range registry.Remotes() {
		caveat := remote.Caveat()
		if caveat == nil {
			continue
		}
		queues, err := e.root.Settings().Queues()
		if err != nil {
			e.Warn(err)
			return
		}
		runsThere := func(admission Admission) bool {
			if admission.Replayed || admission.Record == nil {
				return false
			}
			name, _ := queues.Get(admission.Record.Queue).Backend()
			return name == remote.Name
		}
		if slices.ContainsFunc(a.submission.Admissions, runsThere) {
			e.Warn(caveat)
		}
	}
}
