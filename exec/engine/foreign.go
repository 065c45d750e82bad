package engine

import (
	"fmt"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// recoverRoot finishes what a crash, a reboot or a restore left undone, and reports whether the
// root's tasks are this caller's to reconcile. If they are not, it says so.
func (r reconciler) recoverRoot() (own bool) {
	err := r.root.Recover()
	if foreign := taskfs.AsForeign(err); foreign != nil {
		r.Warn(fmt.Errorf("%s; its tasks are shown as recorded", foreign.Summary()))
		return false
	}
	r.WarnUnlessReadOnly(err)
	if err == nil {
		r.WarnUnlessReadOnly(r.root.DropAbandonedBatches())
	}
	return err == nil || r.root.Ownership().Check() == nil
}

// unlessDisowned corrects the verdict on a task with no supervisor here, if the task was
// started from another root or host. Its processes are then not this caller's to signal.
func (i *Inspector) unlessDisowned(record *task.Record, verdict task.Verdict) task.Verdict {
	if !verdict.Condition.Unsupervised() {
		return verdict
	}
	reason, err := i.root.Ownership().Disowned(record)
	if err != nil {
		i.WarnUnlessReadOnly(err)
		return task.Verdict{Condition: task.Undetermined}
	}
	_, _, exited := i.root.Dir(record.Key()).Runtime().MarkedExit()
	if reason == "" || exited {
		return verdict
	}
	return task.Verdict{Condition: task.Ended, Ending: task.Endedf(task.CodeWorkerLost, "%s", reason), At: verdict.At}
}
