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

// isServer reports whether a task is of use only while its command runs.
func isServer(record *task.Record) bool { return record.IsService() || record.Ready.Given() }
