package engine

import (
	"errors"
	"io/fs"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/disk"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Run is a supervisor's hold on one running task, and all that it may do to the root. Only
// Finish waits for the root's lock. All else goes through a backlog, so a task is still stopped
// on time, and loses nothing, while the lock is busy or the disk is full.
//
// One goroutine owns a Run. Others may use only its WorkerIO and its Dir.
type Run struct {
	engine  *Engine
	rootTag string
	live    *ipc.Live
	record  *task.Record
	backlog *backlog
	gap     *commandGap
	endedAt time.Time // of the last command, unless another has started

	delivered atomic.Int64 // see WorkerIO
	inherited func() ([]string, error)
}

// InheritRun takes over the run whose descriptors this process was started with.
func InheritRun(dir string, key task.Key) (*Run, error) {
	live := ipc.InheritLive()
	e, err := openAsHelper(dir, taskSubject(key))
	if err != nil {
		return nil, err
	}
	return e.takeRun(key, live)
}

func (e *Engine) takeRun(key task.Key, live *ipc.Live) (*Run, error) {
	// The transaction that started the task may have failed to publish it.
	e.Warn(e.root.Recover())
	record, err := e.root.Load(key)
	if err != nil {
		return nil, err
	}
	if record.Status != task.Running {
		return nil, errSuperseded
	}
	e.Contexts.helper.context = record.Caller.Context
	return e.newRun(e.root.Tag(), startedRun{record, live}), nil
}

func (e *Engine) newRun(rootTag string, started startedRun) *Run {
	e.Contexts.helper.subject.Store(new(taskSubject(started.record.Key())))
	inherited := sync.OnceValues(func() ([]string, error) { return e.root.Environment(started.record) })
	r := &Run{engine: e, rootTag: rootTag, live: started.live, record: started.record, inherited: inherited}
	r.backlog = newBacklog(e, started.record)
	r.gap = &commandGap{engine: e, runtime: r.Dir().Runtime()}
	r.alterLazily(func(record *task.Record) { record.Run.Supervisor, record.Run.Session = proc.OwnSession() })
	r.startGrace()
	return r
}

// Record is the task as the supervisor knows it. Change it only through the Run.
func (r *Run) Record() *task.Record { return r.record }

// Dir is the task's own files.
func (r *Run) Dir() taskfs.Dir { return r.engine.root.Dir(r.record.Key()) }

// Home is the directory that holds the scratch space and worktree of the task's resume chain.
func (r *Run) Home() taskfs.Dir { return r.engine.root.Dir(r.record.HomeKey()) }

// RootPath is the state root.
func (r *Run) RootPath() string { return r.engine.root.Path() }

// Notifications yields what callers send to the supervisor, until the run is finished.
func (r *Run) Notifications() iter.Seq[ipc.Notification] { return r.live.Notifications() }

// Tree is the task's processes.
func (r *Run) Tree() *proc.Tree {
	return runTree(r.rootTag, r.record.Key(), *r.record.Run)
}

// Environment is that of the task's command, when it runs in dir.
func (r *Run) Environment(dir string) ([]string, error) {
	inherited, err := r.inherited()
	if err != nil {
		return nil, err
	}
	scratch, err := r.Home().MakeScratch()
	if err != nil {
		return nil, err
	}
	return taskEnvironment(r.RootPath(), r.record, inherited, dir, runVariables(r.rootTag, r.record, scratch)...), nil
}

// EarlierPatch is the file of changes that a resumed task starts from, or empty. The task
// before it has none if it never ran.
func (r *Run) EarlierPatch() (string, error) {
	f := r.engine.Finder()
	for record := r.record; ; {
		previous, err := f.loadPredecessor(record)
		if err != nil || previous == nil {
			return "", err
		}
		path := r.engine.root.Dir(previous.Key()).PatchPath()
		if _, err := disk.Size(path); !errors.Is(err, fs.ErrNotExist) {
			return path, err
		}
		record = previous
	}
}

// Refresh reads what callers have stored, and takes in what a notification carried.
func (r *Run) Refresh(n ipc.Notification) {
	if record, err := r.backlog.read(); err == nil { // else it goes by what it knows
		r.record = record
	}
	r.backlog.takeUpOutbox()
	if n.Stop != nil {
		r.alterLazily(withStop(*n.Stop, n.KillAt))
	}
	r.startGrace()
}

// startGrace is for a stop that came in a fallback marker, which names no grace.
func (r *Run) startGrace() {
	if r.record.Stop == nil || r.record.Run.KillAt != 0 {
		return
	}
	killAt := proc.Now().Uptime.Add(r.record.Grace)
	r.alterLazily(func(record *task.Record) {
		if record.Stop != nil && record.Run.KillAt == 0 {
			record.Run.KillAt = killAt
		}
	})
}

// alterLazily alters the record, and leaves the storing to the next transaction.
func (r *Run) alterLazily(alter func(*task.Record)) {
	alter(r.record)
	r.backlog.add(&change{alter: alter, lazy: true})
}

// submit alters the record at once, and reports whether that was stored in good time. If not,
// it will be.
func (r *Run) submit(c *change) (stored bool) {
	c.alter(r.record)
	stored = r.backlog.submit(c, lockTimeout)
	r.catchUp()
	return stored
}

// catchUp takes in what the supervisor's own transactions have stored.
func (r *Run) catchUp() {
	if record := r.backlog.takeLatest(); record != nil {
		r.record = record
	}
}

// Update alters the record. alter runs on every copy of it, from any goroutine, until the
// change is stored, so it must do nothing else.
func (r *Run) Update(alter func(*task.Record, task.Moment)) {
	now := proc.Now()
	stored := r.submit(&change{alter: func(record *task.Record) { alter(record, now) }})
	switch {
	case r.record.Run.InCommand() && r.endedAt.IsZero():
		r.gap.end()
	case !stored: // the record on the disk has a deadline that does not run
		r.gap.begin()
	}
}

// WhenLocked has act called once, from any goroutine, while no other process holds the root's
// lock. Calls take effect in order.
func (r *Run) WhenLocked(act func()) {
	once := sync.OnceFunc(act)
	c := &change{store: func(*Tx, *task.Record) error {
		once()
		return nil
	}}
	if !r.backlog.submit(c, lockTimeout) && r.backlog.failing() { // the lock may never be had
		once()
	}
}

// Started remembers the command's process. The next transaction stores it.
func (r *Run) Started(process task.Process, listeners []uint32) {
	r.alterLazily(func(record *task.Record) {
		record.Run.Process = process
		record.Run.Listeners = listeners
		record.Run.Readiness = task.Unchecked
	})
	r.endedAt = time.Time{}
	if r.record.Run.InCommand() {
		r.gap.end()
	}
}

// Ended is told when the command's processes have gone.
func (r *Run) Ended() {
	r.endedAt = proc.Now().Time
	r.gap.begin()
}

// Stop makes a request of the system's for the task and its descendants. When it returns, the
// request is in their records or in fallback markers beside them.
func (r *Run) Stop(origin task.Origin) {
	now := proc.Now()
	order := systemStop(origin, now.Time)
	stored := r.submit(&change{
		alter: withStop(order.Stop, order.killAt(r.record, now)),
		store: func(tx *Tx, record *task.Record) error {
			return tx.stop(order, record)
		},
	})
	if stored {
		return
	}
	r.engine.Warn(r.Dir().Runtime().MarkStop(order.Stop))
	// No notification for this supervisor: that of a deadline could arrive in the next attempt.
	targets := slices.Collect(r.engine.Finder().StopTargets([]taskfs.Ref{taskfs.RefOf(r.record)}, order.Stop))
	descendants := slices.DeleteFunc(targets, func(t StopTarget) bool { return t.Record.Seq == r.record.Seq })
	_, err := stopUnstored(r.engine.root, descendants, order)
	r.engine.Warn(err)
}

// LapseLeases gives up the leases whose time has run out, which starts who waits for them.
func (r *Run) LapseLeases() {
	r.Update(func(record *task.Record, _ task.Moment) { record.Run.HeldLeases = nil })
}

// RetireWhen is Contexts.RetireWhen.
func (r *Run) RetireWhen(toldToEnd func() bool, wakeDelay time.Duration) {
	r.engine.Contexts.RetireWhen(toldToEnd, wakeDelay)
}

// Warn logs trouble that does not fail the task.
func (r *Run) Warn(err error) { r.engine.Warn(err) }

// Checkpoint empties the journal if it has grown long. Any goroutine may call it.
func (r *Run) Checkpoint() { r.engine.Warn(r.engine.root.Journal().CheckpointIfLong()) }
