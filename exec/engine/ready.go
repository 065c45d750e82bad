package engine

import (
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Ready is Record.IsReady, unless a server's command can be seen to have died. Its supervisor
// may be late in storing that.
func (e *Engine) Ready(record *task.Record) bool {
	if !record.IsReady() {
		return false
	}
	isServer := record.IsService() || record.Ready.Given()
	return !isServer || !e.Sees(record) || proc.Alive(record.Run.Process)
}

// Sees reports whether the pids of a running task mean the same to this process.
func (e *Engine) Sees(record *task.Record) bool { return record.Run.Space.Is(e.here) }

// successorToAwait is the restart of a task that ended before the dependent saw it ready, or nil.
// Whoever restarts a server that is slow to come up still wants what waits for it.
func (tx *Tx) successorToAwait(dependent, dependency *task.Record) *task.Record {
	if dependency.Status.Active() || dependency.RestartedAs == "" || !dependent.After.AwaitReadiness(dependency.ID) {
		return nil
	}
	successor, err := tx.Find.Load(dependency.Sibling(dependency.RestartedAs))
	if err != nil || !successor.Status.Active() || tx.wouldLoop(dependent, successor) {
		return nil
	}
	return successor
}

// CheckPassed stores that the current command has passed its readiness check.
func (r *Run) CheckPassed() {
	r.Update(func(record *task.Record, _ task.Moment) { record.Run.Readiness = task.CheckPassed })
}

// CommandOver is told when the current command has exited, or is about to be stopped. Only a
// server is worth a transaction for that.
func (r *Run) CommandOver() {
	over := func(record *task.Record) { record.Run.Readiness = task.CommandOver }
	if r.record.IsReady() && (r.record.IsService() || r.record.Ready.Given()) {
		r.submit(&change{alter: over})
		return
	}
	r.note(over)
}
