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
	supervisor := r.findSupervisor(record)
	_ = proc.Signal(supervisor, unix.SIGCONT) // if it cannot be reached, the next steps apply
	r.root.Dir(key).Runtime().Notify(ipc.Notification{})
	if r.ceasesToBeOverdue(key) || !r.root.Writable() {
		return nil
	}
	r.Warn(r.storeDeadline(key)) // the task is ended even if that cannot be stored
	if !r.here.CanManage(record.Run.Space) {
		return nil
	}
	killed := r.treeOf(record).Kill(r.here, backend.KillTimeout)
	if !killed || r.ceasesToBeOverdue(key) {
		return nil
	}
	_ = proc.Signal(supervisor, unix.SIGKILL) // if it survives, the task stays overdue
	r.ceasesToBeOverdue(key)
	record, verdict := r.inspectAgain(key)
	return r.recoverTask(record, verdict)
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
// before it had stored its pid is known by the lock that it holds.
func (r reconciler) findSupervisor(record *task.Record) task.Process {
	if record.Run.Supervisor.PID == 0 {
		return proc.MarkedHolder(r.root.Dir(record.Key()).Path(), helperMark(r.root.Tag()))
	}
	supervisor, _ := proc.Locate(task.Binding{Process: record.Run.Supervisor, Space: record.Run.Space})
	return supervisor
}

func (r reconciler) inspectAgain(key task.Key) (*task.Record, task.Verdict) {
	record, err := r.root.Load(key)
	if err != nil || record.Status != task.Running { // there is nothing left to enforce
		return nil, task.Verdict{Condition: task.Outdated}
	}
	return record, r.Inspect(record)
}

func (r reconciler) ceasesToBeOverdue(key task.Key) bool {
	return PollUntil(SupervisorTimeout, func() bool {
		_, verdict := r.inspectAgain(key)
		return verdict.Condition != task.Overdue
	})
}
