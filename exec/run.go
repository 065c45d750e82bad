package exec

import (
	"errors"
	"iter"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Run is a supervisor's hold on one running task. What it cannot store it remembers, so a
// task is still stopped on time when the disk is full.
//
// One goroutine owns a Run. Others may use only its Courier.
type Run struct {
	m       *Manager
	rootTag string
	key     task.Key
	live    *ipc.Live
	record  *task.Record

	inherited func() ([]string, error)
}

// errSuperseded means that the record is no longer of this run.
var errSuperseded = errors.New("the task is no longer this supervisor's")

// Adopt takes over the run whose descriptors this process was started with.
func Adopt(dir string, key task.Key) (*Run, error) {
	live := ipc.InheritLive()
	m, err := openAsHelper(dir)
	if err != nil {
		return nil, err
	}
	// The transaction that started the task may have failed to publish it.
	_ = m.root.Recover()
	record, err := m.root.Load(key)
	if err != nil {
		return nil, err
	} else if record.Status != task.Running {
		return nil, errSuperseded
	}
	return m.newRun(m.root.Tag(), live, record), nil
}

func (m *Manager) newRun(rootTag string, live *ipc.Live, record *task.Record) *Run {
	record.Run.Supervisor, record.Run.Session = proc.OwnSession()
	inherited := sync.OnceValues(func() ([]string, error) { return m.root.Environment(record) })
	return &Run{m: m, rootTag: rootTag, key: record.Key(), live: live, record: record, inherited: inherited}
}

// Record is the task as the supervisor knows it. Change it only through the Run.
func (r *Run) Record() *task.Record { return r.record }

// Root gives access to the task's files.
func (r *Run) Root() *taskfs.Root { return r.m.root }

// Pokes yields what callers send to the supervisor, until the run is finished.
func (r *Run) Pokes() iter.Seq[ipc.Notification] { return r.live.Notifications() }

// Family is the task's processes.
func (r *Run) Family() *proc.Family {
	return &proc.Family{Mark: runMark(r.rootTag, r.record), Run: *r.record.Run}
}

// Environment is that of the task's command, when it runs in dir.
func (r *Run) Environment(dir string) ([]string, error) {
	inherited, err := r.inherited()
	if err != nil {
		return nil, err
	}
	scratch, err := r.m.root.Dir(r.record.HomeKey()).MakeScratch()
	return r.m.environment(r.record, inherited, dir, runVariables(r.rootTag, r.record, scratch)...), err
}

// current loads the record, if it is still of the run with that token.
func current(load loader, key task.Key, token string) (*task.Record, error) {
	record, err := load(key)
	if err == nil && (record.Status != task.Running || record.Run.Token != token) {
		err = errSuperseded
	}
	return record, err
}

// load is current, plus what the supervisor knows and may not have stored.
func (r *Run) load(load loader) (*task.Record, error) {
	record, err := current(load, r.key, r.record.Run.Token)
	if err != nil {
		return nil, err
	}
	known := r.record.Run
	record.Run.Supervisor, record.Run.Session, record.Run.Process = known.Supervisor, known.Session, known.Process
	if stop := r.record.Stop; stop != nil {
		record.RequestStop(*stop, known.KillAt)
	}
	return record, nil
}

// Refresh reads what callers have stored, and takes in what a poke carried.
func (r *Run) Refresh(poke ipc.Notification) {
	if record, err := r.load(r.m.root.Load); err == nil {
		r.record = record
	}
	if poke.Stop != nil {
		poke.Stop.Unstored = true
		r.record.RequestStop(*poke.Stop, poke.KillAt)
	}
	if r.record.Stop != nil && r.record.Run.KillAt == 0 { // a note names no grace
		r.record.Run.KillAt = proc.Now().Uptime.Add(r.record.Grace)
	}
}

func (r *Run) update(decide func(*change, *task.Record) error) error {
	var record *task.Record
	err := r.m.transactEnding(func(c *change) (err error) {
		if record, err = r.load(c.Load); err != nil {
			return err
		}
		if err := errors.Join(c.logUnstoredStop(record), decide(c, record)); err != nil {
			return err
		}
		c.Save(record)
		return nil
	})
	if err == nil {
		r.record = record
	}
	return err
}

// Update alters the record under the root's lock, or else only in memory. alter runs more
// than once if storing fails.
func (r *Run) Update(alter func(*task.Record, task.Moment)) {
	err := r.update(func(c *change, record *task.Record) error {
		alter(record, c.now)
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
	order := stopOrder{task.NewStop(origin, task.BySystem, proc.Now().Time), units.Unset}
	err := r.update(func(c *change, record *task.Record) error {
		_, err := c.stop([]*task.Record{record}, order)
		return err
	})
	if err != nil {
		_, _ = r.m.stopUnstored(r.m.reach(r.m.root.View(), r.m.root.Load, []*task.Record{r.record}, order.Stop), order)
		r.Refresh(ipc.Notification{Stop: &order.Stop, KillAt: order.killAt(r.record, proc.Now())})
	}
}

// LapseLeases gives up the leases whose time has run out, and starts who waits for them.
func (r *Run) LapseLeases() {
	_ = r.update(func(c *change, record *task.Record) error {
		record.Run.HeldLeases, c.loosened = nil, true
		return nil
	})
	r.record.Run.HeldLeases = nil
}

// EndAttempt reports whether another attempt is to follow one that ended so.
func (r *Run) EndAttempt(end task.Ending) (retry bool) {
	if r.record.Attempt > r.record.Retries {
		return false
	}
	end.Report = r.m.root.Dir(r.key).Report().Under(end.Report)
	err := r.update(func(_ *change, record *task.Record) error {
		if retry = record.MayRetry(end); retry {
			record.EndAttempt()
		}
		return nil
	})
	return retry && err == nil
}

// NextAttempt begins an attempt whose output starts at logOffset, unless a stop has come.
func (r *Run) NextAttempt(logOffset int64) (begun bool) {
	err := r.update(func(c *change, record *task.Record) error {
		if begun = record.Stop == nil; !begun {
			return nil
		}
		record.NextAttempt(logOffset, c.now)
		return errors.Join(c.ForgetAttempt(record), c.announce(record, task.EventStarted))
	})
	return begun && err == nil
}

// Finish stores the outcome and releases the task. If that starts others and carryOn is
// set, it returns one of them, which saves starting a supervisor for it.
//
// An outcome that cannot be stored is noted for readers, and tried again until it can be:
// only this process knows all of it, and the queue behind it should go on unwatched.
func (r *Run) Finish(end task.Ending, carryOn bool) (next *Run) {
	m, at := r.m, proc.Now().Time
	for retry := Backoff(0); ; time.Sleep(retry.Next()) {
		c, err := m.commitEnding(func(c *change) error {
			record, err := r.load(c.Load)
			if err != nil {
				return err
			}
			if retry == 0 { // a stop may have been stored while it waited for the lock
				at = c.now.Time
			}
			return c.settle(record, end, at)
		})
		if err == nil {
			r.live.Close()
			if carryOn && len(c.launches) > 0 {
				record, _ := c.Load(c.launches[0].key)
				next, c.launches = m.newRun(r.rootTag, c.launches[0].live, record), c.launches[1:]
			}
			c.takeEffect()
			return next
		}
		if errors.Is(err, errSuperseded) || errors.Is(err, taskfs.ErrNoRoot) || errors.Is(err, taskfs.ErrNoTask) ||
			r.leaveNotes(end, at) && isUnreadable(err) {
			r.live.Close()
			return nil
		}
		r.live.CloseWake()
	}
}

// leaveNotes reports whether readers can now tell how the task ended.
func (r *Run) leaveNotes(end task.Ending, at time.Time) bool {
	if stop := r.record.Stop; stop != nil && stop.Unstored && r.m.root.Dir(r.key).Runtime().MarkStop(*stop) != nil {
		return false
	}
	return r.m.root.Dir(r.key).Runtime().MarkExit(end, at) == nil
}

// Tidy does, while nobody waits for the supervisor, what others would have to.
func (r *Run) Tidy() {
	r.m.Reconcile()
	_ = r.m.root.Checkpoint()
}
