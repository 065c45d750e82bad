package engine

import (
	"iter"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Launcher is a launcher's hold on its context, and all that it may do to the root.
type Launcher struct {
	engine *Engine
	fifo   *ipc.LauncherFIFO
}

// InheritLauncher takes over the FIFO that this process was started with.
func InheritLauncher(dir string, id task.ContextID) (*Launcher, error) {
	fifo := ipc.InheritLauncherFIFO()
	e, err := openAsHelper(dir, helperSubject(RoleLauncher, string(id)))
	if err != nil {
		return nil, err
	}
	e.Contexts.helper.context = id
	e.Contexts.helper.isLauncher = true
	return &Launcher{e, fifo}, nil
}

// Notifications yields a value whenever the launcher is woken.
func (l *Launcher) Notifications() iter.Seq[ipc.Notification] { return l.fifo.Notifications() }

// Warn writes to helpers.log.
func (l *Launcher) Warn(err error) { l.engine.Warn(err) }

// Root is the state root. Changes to tasks must go through Step and ClaimHook.
func (l *Launcher) Root() *taskfs.Root { return l.engine.root }

// FIFOPath is the file whose removal, with the root's, ends the launcher.
func (l *Launcher) FIFOPath() string { return l.engine.root.Launchers().Path(l.engine.Contexts.own()) }

// Replaced reports whether callers can no longer reach this launcher: the root was removed
// or moved, or another has its name.
func (l *Launcher) Replaced() bool { return !l.fifo.IsAt(l.FIFOPath()) }

// Respawn passes the FIFO to a new process, which has used no CPU time yet.
func (l *Launcher) Respawn() error {
	defer l.fifo.Close()
	return l.engine.spawner.startHelper(RoleLauncher, l.fifo.Files(), string(l.engine.Contexts.own()))
}

// Agenda is what a launcher is to wait for.
type Agenda struct {
	Done      bool // nothing: it has been released
	HookIsDue bool
	Alarm     time.Time      // or the zero time
	Processes []task.Process // that queued tasks are bound to
	OldRuns   []task.Key     // the first release's tasks, whose ends nobody announces
}

// Step acts on the timers that have fired, and starts all that may start in this context.
func (l *Launcher) Step() (agenda Agenda, err error) {
	e := l.engine
	e.WarnUnlessReadOnly(e.root.Recover()) // whoever woke it may have failed to publish a start
	e.reconciler().checkRunning(e.Finder())
	// At the limit on open files the rest start after the commit, which outdates the agenda.
	for outdated := true; outdated && err == nil; {
		err = e.Transact(func(tx *Tx) error {
			if err := tx.fireTimers(); err != nil {
				return err
			}
			agenda = l.agenda(tx)
			outdated = tx.atFileLimit && !agenda.Done
			if agenda.Done {
				tx.Launchers().Release(e.Contexts.own())
			}
			return nil
		})
	}
	return agenda, err
}

func (l *Launcher) agenda(tx *Tx) (agenda Agenda) {
	e := l.engine
	agenda.HookIsDue = e.Contexts.nextHook(tx.Find, e.Contexts.own()) != nil
	agenda.Alarm = tx.timers().nextAlarm()
	agenda.Processes = tx.timers().boundProcesses()
	for _, run := range tx.Running() {
		if run.OfFirstRelease() && tx.Queued() > 0 {
			agenda.OldRuns = append(agenda.OldRuns, run.Key)
		}
	}
	watchNeeded := !agenda.Alarm.IsZero() || len(agenda.Processes) > 0 || len(agenda.OldRuns) > 0
	// The last launcher keeps watch for tasks whose own has gone, or that never had one.
	onWatch := watchNeeded && !e.root.Launchers().AnyAlive(e.Contexts.own())
	agenda.Done = !l.hasTasks(tx) && !agenda.HookIsDue && !onWatch
	if agenda.Done && watchNeeded { // the others may each have left the watch to this one
		tx.Launchers().WakeAll()
	}
	return agenda
}

// hasTasks reports whether a task of this context waits, and drops the index's stale entries.
func (l *Launcher) hasTasks(tx *Tx) bool {
	id := l.engine.Contexts.own()
	for ref := range tx.Oldest(taskfs.WaitingIn(id)) {
		record, err := tx.Load(ref.Key)
		if err != nil && !isUnreadable(err) || err == nil && record.Seq == ref.Seq && record.NeedsLauncher() {
			return true
		}
		tx.Launchers().Forget(id, ref)
	}
	return false
}

// Hook is an --on-finish command that this process has claimed, and must start.
type Hook struct {
	Observation // of the task that has finished
	Env         []string
	EnvErr      error // why it has no environment, if so
}

// ClaimHook takes the next hook that is due in this context, so that no other process runs
// it. It returns nil if there is none.
func (l *Launcher) ClaimHook() (hook *Hook, err error) {
	e := l.engine
	err = e.Transact(func(tx *Tx) error {
		record := e.Contexts.nextHook(tx.Find, e.Contexts.own())
		if record == nil {
			return nil
		}
		result, err := e.root.Dir(record.Key()).Result() // now: once claimed, the task may be removed
		e.Warn(err)                                      // the hook is given the task without it
		inherited, err := e.root.Environment(record)
		env := taskEnvironment(e.root.Path(), record, inherited, string(record.Cwd), envFinished+"="+record.ID, helperMark(e.root.Tag()))
		hook = &Hook{Observation{Record: record, Result: result}, env, err}
		record.OnFinishIsDue = false
		tx.Save(record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return hook, nil
}
