package engine

import (
	"errors"
	"fmt"

	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Inspect gathers the evidence on a task whose record says that it is running, and
// returns what has become of it. It takes no lock, and changes nothing.
func (e *Engine) Inspect(record *task.Record) task.Verdict {
	runtime := e.root.Dir(record.Key()).Runtime()
	evidence := task.Evidence{Here: e.here, Now: proc.Now(), Supervisor: e.probe(record.Key())}
	// After the probe: a supervisor leaves this marker before it goes.
	if end, at, ok := runtime.MarkedExit(); ok {
		evidence.Exit = &end
		evidence.ExitedAt = at
	}
	if evidence.Supervisor != task.Absent {
		evidence.Lull = record.Overdue() != 0 && runtime.InLull()
		return record.Assess(evidence)
	}
	evidence.Unlaunched = runtime.Unlaunched()
	evidence.ContextEnded = evidence.Unlaunched && e.contextEnded(record.Caller.Context)
	evidence.WitnessHeld = runtime.Witnessed()
	// Last: a supervisor that left in good order has settled the task, and removed those files.
	_, err := loadRun(e.root.Load, record.Key(), record.Run.Token)
	evidence.RecordChanged = err != nil
	verdict := e.unlessDisowned(record, record.Assess(evidence))
	if home := e.root.Dir(record.HomeKey()); record.Worktree != nil && home.HasWorktree() {
		verdict.Ending.KeptWorktree = home.WorktreePath()
	}
	return verdict
}

// probe asks whether anyone holds a task's liveness lock.
func (e *Engine) probe(key task.Key) task.Presence {
	alive, err := e.root.Dir(key).Runtime().Alive()
	switch {
	case err != nil:
		e.Warn(fmt.Errorf("cannot tell whether task %s is still running, so it is left as it is: %w", key, err))
		return task.PresenceUnknown
	case alive:
		return task.Present
	}
	return task.Absent
}

// errSuperseded means that a task has settled, or is in another run.
var errSuperseded = errors.New("the task is no longer in this run")

// loadRun loads a record, if it is still of the run with that token.
func loadRun(load func(task.Key) (*task.Record, error), key task.Key, token string) (*task.Record, error) {
	record, err := load(key)
	if err != nil {
		return nil, err
	}
	if record.Status != task.Running || record.Run.Token != token {
		return nil, errSuperseded
	}
	return record, nil
}

// EndedUnrecorded reports whether a task's processes are gone, although its supervisor could
// leave neither an outcome nor a fallback marker. Such a supervisor stops listening, and
// stays; one that is merely exiting soon lets go of its lock as well.
func (e *Engine) EndedUnrecorded(key task.Key) bool {
	if e.root.Dir(key).Runtime().Notify(ipc.Notification{}) {
		return false
	}
	return !PollUntil(SupervisorTimeout, func() bool { return e.probe(key) == task.Absent })
}
