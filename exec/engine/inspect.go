package engine

import (
	"errors"
	"fmt"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Inspector finds out what has become of tasks. It takes no lock, and changes nothing.
type Inspector struct {
	*warner
	root     *taskfs.Root
	here     task.Space
	contexts *Contexts
}

// Inspect gathers the evidence on a task whose record says that it is running, and
// returns what has become of it.
func (i *Inspector) Inspect(record *task.Record) task.Verdict {
	runtime := i.root.Dir(record.Key()).Runtime()
	evidence := task.Evidence{Here: i.here, Now: proc.Now(), Supervisor: i.probe(record.Key())}
	// After the probe: a supervisor leaves this marker before it goes.
	if end, at, ok := runtime.MarkedExit(); ok {
		evidence.Exit = &end
		evidence.ExitedAt = at
	}
	if evidence.Supervisor != task.Absent {
		evidence.NoCommand = record.Overdue() != 0 && runtime.MarkedNoCommand()
		return i.withWorktree(record, record.Assess(evidence))
	}
	evidence.Unlaunched = runtime.Unlaunched()
	evidence.ContextEnded = evidence.Unlaunched && i.contexts.ended(record.Caller.Context)
	evidence.WitnessHeld = runtime.Witnessed()
	disowned, err := i.root.Ownership().Disowned(record)
	i.WarnUnlessReadOnly(err)
	evidence.Disowned = disowned
	evidence.MayBeForeign = err != nil
	// Last: whoever settles the task removes the files that were read above.
	evidence.RecordChanged = i.reload(record) == nil
	return i.withWorktree(record, record.Assess(evidence))
}

// withWorktree names the checkout that a task which has ended leaves behind, if there is one.
func (i *Inspector) withWorktree(record *task.Record, verdict task.Verdict) task.Verdict {
	if record.Worktree == nil || !verdict.Condition.Stale() {
		return verdict
	}
	if home := i.root.Dir(record.HomeKey()); home.HasWorktree() {
		verdict.Ending.KeptWorktree = home.WorktreePath()
	}
	return verdict
}

// probe asks whether anyone holds a task's liveness lock.
func (i *Inspector) probe(key task.Key) task.Presence {
	alive, err := i.root.Dir(key).Runtime().Alive()
	switch {
	case err != nil:
		i.Warn(fmt.Errorf("cannot tell whether task %s is still running, so it is left as it is: %w", key, err))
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

// reload reads a running task's record again. It returns nil unless that is known to be in the
// same attempt still. Call it between gathering evidence on the task and acting on that.
func (i *Inspector) reload(seen *task.Record) *task.Record {
	record, err := loadRun(i.root.Load, seen.Key(), seen.Run.Token)
	if err != nil || record.Attempt != seen.Attempt {
		return nil
	}
	return record
}

// EndedUnrecorded reports whether a task's processes are gone, although its supervisor could
// leave neither an outcome nor a fallback marker. Such a supervisor stops listening, and
// stays; one that is merely exiting soon lets go of its lock as well.
func (i *Inspector) EndedUnrecorded(key task.Key) bool {
	if i.root.Dir(key).Runtime().Notify(ipc.Notification{}) {
		return false
	}
	return !PollUntil(SupervisorTimeout, func() bool { return i.probe(key) == task.Absent })
}
