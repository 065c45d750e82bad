package engine

import (
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Ready is Record.IsReady, unless a server's command can be seen to have died. Its supervisor
// may be late in storing that.
func (i *Inspector) Ready(record *task.Record) bool {
	if !record.IsReady() {
		return false
	}
	return !isServer(record) || !i.Sees(record) || proc.Alive(record.Run.Process)
}

// Sees reports whether the pids of a running task mean the same to this process.
func (i *Inspector) Sees(record *task.Record) bool { return record.Run.Space.Is(i.here) }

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

// isServer reports whether a task is of use only while its command runs.
func isServer(record *task.Record) bool { return record.IsService() || record.Ready.Given() }
