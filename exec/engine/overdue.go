package engine

import (
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/backend"
	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// SupervisorTimeout is how long a supervisor that is late gets for each step.
const SupervisorTimeout = time.Second

// enforceDeadline ends a task that is task.Overdue. Its supervisor may only be late, so each
// harsher step waits for the one before to work: wake the supervisor, kill the task's
// processes, kill the supervisor.
func (r reconciler) enforceDeadline(record *task.Record) error {
	key := record.Key()
	_ = proc.Signal(r.findSupervisor(record), unix.SIGCONT) // if it cannot be reached, the next steps apply
	r.root.Dir(key).Runtime().Notify(ipc.Notification{})
	if r.ceasesToBeOverdue(record) || !r.root.Writable() {
		return nil
	}
	r.Warn(r.storeDeadline(key)) // the task is ended even if that cannot be stored
	tree := r.treeOf(record)
	_, verdict := r.inspectAgain(record) // the supervisor may have caught up during the wait for the lock
	if verdict.Condition != task.Overdue || !r.here.CanManage(record.Run.Space) {
		return nil
	}
	killed := tree.Kill(r.here, backend.KillTimeout)
	if !killed || r.ceasesToBeOverdue(record) {
		return nil
	}
	_ = proc.Signal(r.findSupervisor(record), unix.SIGKILL) // if it survives, the task stays overdue
	r.ceasesToBeOverdue(record)
	return r.recoverTask(r.inspectAgain(record))
}

func (r reconciler) storeDeadline(key task.Key) error {
	return r.transactEnding(func(tx *Tx) error {
		record, err := tx.Load(key)
		if err != nil {
			return err
		}
		if record.Status != task.Running || record.Run.Deadline == 0 || record.Run.Deadline > tx.Now.Uptime {
			return nil
		}
		return tx.stop(systemStop(task.OriginDeadline, tx.Now.Time), record)
	})
}

// findSupervisor returns the zero Process if it cannot be seen from here. One that froze
// before it had launched anything is known by the lock that it holds.
func (r reconciler) findSupervisor(record *task.Record) task.Process {
	dir := r.root.Dir(record.Key())
	run := dir.Runtime().LaunchedBy(*record.Run)
	if run.Supervisor.PID == 0 {
		return proc.MarkedHolder(dir.Path(), helperMark(r.root.Tag()))
	}
	supervisor, _ := proc.Locate(task.Binding{Process: run.Supervisor, Space: run.Space})
	return supervisor
}

func (r reconciler) inspectAgain(seen *task.Record) (*task.Record, task.Verdict) {
	record := r.reload(seen)
	if record == nil { // there is nothing left to enforce
		return nil, task.Verdict{Condition: task.Outdated}
	}
	return record, r.Inspect(record)
}

func (r reconciler) ceasesToBeOverdue(record *task.Record) bool {
	return PollUntil(SupervisorTimeout, func() bool {
		_, verdict := r.inspectAgain(record)
		return verdict.Condition != task.Overdue
	})
}
