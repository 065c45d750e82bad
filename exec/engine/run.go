package engine

import (
	"iter"
	"os"
	"sync"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Run is a supervisor's hold on one running task, and all that it may do to the root. What
// it cannot store it remembers, so a task is still stopped on time when the disk is full.
//
// One goroutine owns a Run. Others may use only its WorkerIO and its Dir.
type Run struct {
	engine  *Engine
	rootTag string
	live    *ipc.Live
	record  *task.Record

	inherited func() ([]string, error)
}

// InheritRun takes over the run whose descriptors this process was started with.
func InheritRun(dir string, key task.Key) (*Run, error) {
	live := ipc.InheritLive()
	e, err := OpenAsHelper(dir)
	if err != nil {
		return nil, err
	}
	// The transaction that started the task may have failed to publish it.
	e.Warn(e.root.Recover())
	record, err := e.root.Load(key)
	if err != nil {
		return nil, err
	}
	if record.Status != task.Running {
		return nil, errSuperseded
	}
	return e.newRun(e.root.Tag(), launch{record, live}), nil
}

func (e *Engine) newRun(rootTag string, l launch) *Run {
	l.record.Run.Supervisor, l.record.Run.Session = proc.OwnSession()
	inherited := sync.OnceValues(func() ([]string, error) { return e.root.Environment(l.record) })
	return &Run{engine: e, rootTag: rootTag, live: l.live, record: l.record, inherited: inherited}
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
	return &proc.Tree{Mark: runMark(r.rootTag, r.record.Key(), r.record.Run.Token), Run: *r.record.Run}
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
	return r.engine.environment(r.record, inherited, dir, runVariables(r.rootTag, r.record, scratch)...), nil
}

// EarlierPatch is the file of changes that a resumed task starts from, or empty. The task
// before it has none if it never ran.
func (r *Run) EarlierPatch() string {
	root := r.engine.root
	for record := r.record; record.ResumedFrom != ""; {
		previous, err := root.Load(record.Sibling(record.ResumedFrom))
		if err != nil || previous.Seq > record.Seq { // it was removed, and its id may be another's
			break
		}
		path := root.Dir(previous.Key()).PatchPath()
		if _, err := os.Stat(path); err == nil {
			return path
		}
		record = previous
	}
	return ""
}

// load reads the record, and adds what the supervisor knows and may not have stored.
func (r *Run) load(load func(task.Key) (*task.Record, error)) (*task.Record, error) {
	known := r.record.Run
	record, err := loadRun(load, r.record.Key(), known.Token)
	if err != nil {
		return nil, err
	}
	record.Run.Supervisor = known.Supervisor
	record.Run.Session = known.Session
	record.Run.Process = known.Process
	if stop := r.record.Stop; stop != nil {
		record.RequestStop(*stop, known.KillAt)
	}
	return record, nil
}

// Refresh reads what callers have stored, and takes in what a notification carried.
func (r *Run) Refresh(n ipc.Notification) {
	if record, err := r.load(r.engine.root.Load); err == nil { // else it goes by what it knows
		r.record = record
	}
	if n.Stop != nil {
		n.Stop.Unstored = true
		r.record.RequestStop(*n.Stop, n.KillAt)
	}
	if r.record.Stop != nil && r.record.Run.KillAt == 0 { // a fallback marker names no grace
		r.record.Run.KillAt = proc.Now().Uptime.Add(r.record.Grace)
	}
}

func (r *Run) transact(decide func(*Tx, *task.Record) error) error {
	var record *task.Record
	err := r.engine.transactEnding(func(tx *Tx) (err error) {
		record, err = r.load(tx.Load)
		if err != nil {
			return err
		}
		if err := tx.logStop(record); err != nil {
			return err
		}
		if err := decide(tx, record); err != nil {
			return err
		}
		tx.Save(record)
		return nil
	})
	if err != nil {
		return err
	}
	r.record = record
	return nil
}

// Update alters the record under the root's lock, or else only in memory. alter runs more
// than once if storing fails.
func (r *Run) Update(alter func(*task.Record, task.Moment)) {
	err := r.transact(func(tx *Tx, record *task.Record) error {
		alter(record, tx.Now)
		return nil
	})
	if err != nil {
		alter(r.record, proc.Now())
	}
}

// Started remembers the command's process. The next transaction stores it.
func (r *Run) Started(process task.Process) { r.record.Run.Process = process }

// Stop stores a request of the system's for the task and its descendants.
func (r *Run) Stop(origin task.Origin) {
	order := systemStop(origin, proc.Now().Time)
	err := r.transact(func(tx *Tx, record *task.Record) error {
		_, err := tx.stop([]*task.Record{record}, order)
		return err
	})
	if err == nil {
		return
	}
	_, err = r.engine.stopUnstored(r.engine.Finder().StopTargets([]*task.Record{r.record}, order.Stop), order)
	r.engine.Warn(err)
	r.Refresh(ipc.Notification{Stop: &order.Stop, KillAt: order.killAt(r.record, proc.Now())})
}

// LapseLeases gives up the leases whose time has run out, which starts who waits for them.
func (r *Run) LapseLeases() {
	r.Update(func(record *task.Record, _ task.Moment) { record.Run.HeldLeases = nil })
}

// EndAttempt reports whether another attempt is to follow one that ended so.
func (r *Run) EndAttempt(end task.Ending) (retry bool) {
	if r.record.Attempt > r.record.Retries {
		return false
	}
	end.Report = r.Dir().Report().Merge(end.Report)
	err := r.transact(func(_ *Tx, record *task.Record) error {
		retry = record.MayRetry(end)
		if !retry {
			return nil
		}
		return record.EndAttempt()
	})
	return retry && err == nil
}

// NextAttempt begins an attempt whose output starts at logOffset, unless a stop has come.
func (r *Run) NextAttempt(logOffset int64) (begun bool) {
	err := r.transact(func(tx *Tx, record *task.Record) error {
		begun = record.Stop == nil
		if !begun {
			return nil
		}
		if err := record.NextAttempt(logOffset, tx.Now); err != nil {
			return err
		}
		if err := tx.ForgetAttempt(record); err != nil {
			return err
		}
		return tx.saveWithEvent(record, task.EventStarted)
	})
	return begun && err == nil
}

// Checkpoint empties the journal if it has grown long. Any goroutine may call it.
func (r *Run) Checkpoint() { r.engine.Warn(r.engine.root.Checkpoint()) }

// Tidy does, while nobody waits for the supervisor, what others would have to.
func (r *Run) Tidy() {
	r.engine.Reconcile()
	r.Checkpoint()
}
