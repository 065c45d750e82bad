package engine

import (
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Tx is a transaction of the root, with the effects that wait for its commit.
type Tx struct {
	*taskfs.Tx
	Find Finder // sees the transaction's own changes
	Now  task.Moment

	engine  *Engine
	queues  task.Queues    // once read
	pending taskfs.Changes // what has changed, and has not been acted on

	newQueues int             // how many it has made
	suspects  []task.FailFast // the runs that may have to be stopped: see failfast.go

	startNothing bool // leave the starting of tasks to a later transaction
	started      []startedRun
	standby      *standbySearch // finds a supervisor for the first that it starts
	atFileLimit  bool           // more could start, but not with this many descriptors open

	plan        launcherPlan
	afterCommit []func()
}

// startedRun is a task that a transaction has started, and the right to run it.
type startedRun struct {
	record *task.Record
	live   *ipc.Live
}

// transactor is the part of an Engine that changes tasks.
type transactor interface {
	Transact(decide func(*Tx) error) error
	transactEnding(decide func(*Tx) error) error
}

// Transact runs decide under the lock, starts whatever may then start, commits, and
// only then spawns. After an error nothing has changed.
func (e *Engine) Transact(decide func(*Tx) error) error {
	tx, err := e.commit(decide)
	if err != nil {
		return err
	}
	tx.spawn()
	return nil
}

// TransactOn is Transact for a change to one task.
func (e *Engine) TransactOn(key task.Key, decide func(*Tx, *task.Record) error) error {
	return e.Transact(func(tx *Tx) error {
		record, err := tx.Load(key)
		if err != nil {
			return err
		}
		return decide(tx, record)
	})
}

// transactEnding is Transact for a stop or an outcome: see commitEnding.
func (e *Engine) transactEnding(decide func(*Tx) error) error {
	tx, err := e.commitEnding(decide)
	if err != nil {
		return err
	}
	tx.spawn()
	return nil
}

// commitEnding is commit for stops and outcomes, which must be stored even if the tasks
// that they make room for cannot be started. decide may run twice.
func (e *Engine) commitEnding(decide func(*Tx) error) (*Tx, error) {
	tx, err := e.commit(decide)
	if err == nil || len(tx.started) == 0 && len(tx.plan.created) == 0 {
		return tx, err
	}
	return e.commit(func(tx *Tx) error {
		tx.startNothing = true
		return decide(tx)
	})
}

// commit is a transaction up to its commit. The caller must then call spawn.
func (e *Engine) commit(decide func(*Tx) error) (*Tx, error) {
	tx := &Tx{engine: e}
	asked := time.Now()
	err := e.root.Update(func(stored *taskfs.Tx) error {
		tx.Tx = stored
		tx.Find = Finder{View: &stored.View, Load: stored.Load, inspector: e.Inspector}
		tx.Now = proc.Now()
		tx.reprieveSince(asked)
		if err := decide(tx); err != nil {
			return err
		}
		if err := tx.Dispatch(); err != nil {
			return err
		}
		tx.dropIdleQueues()
		return tx.arrangeLaunchers()
	})
	return tx, err
}

// changes returns what the transaction has changed and not yet acted on.
func (tx *Tx) changes() *taskfs.Changes {
	tx.pending.Merge(tx.TakeChanges())
	return &tx.pending
}

// spawn starts the processes that the committed transaction calls for. It may fail or be
// killed at any point: reconciliation finds a task with no supervisor, a timer with no
// launcher and a hook that has not run.
func (tx *Tx) spawn() {
	e := tx.engine
	for _, run := range tx.started {
		if !tx.standby.give(run) {
			e.Warn(e.spawner.startHelper(RoleSupervisor, run.live.Files(), string(run.record.Key())))
		}
		run.live.Close()
	}
	for _, effect := range tx.afterCommit {
		effect()
	}
	if tx.atFileLimit {
		e.Warn(e.Transact((*Tx).forceDispatch))
	}
}

// Queues returns the settings of the queues, which the caller may alter and SetQueues.
func (tx *Tx) Queues() (task.Queues, error) {
	if tx.queues != nil {
		return tx.queues, nil
	}
	queues, err := tx.engine.root.Settings().Queues()
	tx.queues = queues
	return queues, err
}

// saveWithEvent saves a task that has entered its queue or begun an attempt.
func (tx *Tx) saveWithEvent(record *task.Record, eventType string) error {
	tx.Save(record)
	return tx.Events().Append(record, record.LifecycleEvent(eventType), tx.Now.Time)
}
