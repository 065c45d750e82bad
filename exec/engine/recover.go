package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"tasks/exec/backend"
	"tasks/exec/backend/registry"
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

var errOutOfSight = errors.New("its processes cannot be seen from this sandbox")

// errMayBeAlive is errOutOfSight for a task that readers must go on showing as running.
var errMayBeAlive = fmt.Errorf("%w, and some may be left", errOutOfSight)

// recoverTask puts right the record of a task that has no supervisor: it kills what is left,
// then requeues or settles the task. It leaves any other task alone.
func (r reconciler) recoverTask(seen *task.Record, verdict task.Verdict) error {
	if !verdict.Condition.Unsupervised() {
		return nil
	}
	warning, err := r.killRemains(seen, verdict.Condition)
	if errors.Is(err, errSuperseded) { // another caller got here first
		return nil
	}
	if err != nil {
		return fault.Errorf(fault.Refused, "task %s has lost its supervisor, and keeps its slot: %w", seen.ID, err)
	}
	verdict.Ending.Warning = cmp.Or(warning, verdict.Ending.Warning)
	if failure := &verdict.Ending.Failure; failure.Code == task.CodeWorkerLost {
		if words := r.root.HelperLog().LastWords(taskSubject(seen.Key()), seen.StartedAt); words != "" {
			failure.Message += "; helpers.log says: " + words
		}
	}
	r.WarnUnlessReadOnly(r.root.Dir(seen.Key()).Logs().Sync(seen))
	r.WarnUnlessReadOnly(r.storeOutbox(seen.Key()))
	err = r.transactEnding(func(tx *Tx) error {
		record, err := loadRun(tx.Load, seen.Key(), seen.Run.Token)
		if errors.Is(err, errSuperseded) || isUnreadable(err) {
			return nil // another caller got here first
		}
		if err != nil {
			return err
		}
		return r.storeVerdict(tx, record, verdict)
	})
	// This caller may show the task as ended, so no later one may show it as running, or date it anew.
	if err != nil && (verdict.Condition == task.Lost || seen.Stop != nil) {
		r.WarnUnlessReadOnly(r.root.Dir(seen.Key()).Runtime().MarkNoCommand())
	}
	return err
}

// killRemains ends what is left of a task. The warning says what may have survived.
func (r reconciler) killRemains(record *task.Record, condition task.Condition) (warning string, err error) {
	remains := backend.Remains{Record: record, Env: func() []string { return r.recoveryEnvironment(record) }}
	switch condition {
	case task.OutOfSight:
		return "", errOutOfSight
	case task.Lost:
		remains.Tree = r.treeOf(record)
		if r.reload(record) == nil { // the tree may be that of a later task with its id
			return "", errSuperseded
		}
	case task.Vanished:
	default:
		return "", nil
	}
	warning, err = registry.For(record.Run.Placement).Recover(remains)
	if err != nil {
		return "", err
	}
	if warning != "" {
		r.Warn(fmt.Errorf("task %s: %s", record.ID, warning))
		return warning, nil
	}
	doubt := r.doubtRemains(record, remains.Tree)
	switch {
	case doubt == "" || remains.Tree == nil || !r.cannotReadMarks(record):
	case r.root.Dir(record.Key()).Runtime().MarkedNoCommand(): // someone who could see has killed what was left
		return "", nil
	case r.root.Writable():
		return "", errMayBeAlive
	}
	return doubt, nil
}

// cannotReadMarks reports whether this process is in a user namespace other than the task's. From
// there none of the task's processes shows its mark, and a caller on the host can do better.
func (r reconciler) cannotReadMarks(record *task.Record) bool {
	id := record.Caller.Context
	return id != "" && proc.InUserNamespace() && !r.contexts.own().SharesNamespaces(id)
}

// doubtRemains is a warning if something of a lost task may still be running here, or else "".
// The tree is the one that was killed, or nil if it was out of reach.
func (r reconciler) doubtRemains(record *task.Record, tree *proc.Tree) string {
	boot := record.BootOfRun(r.here, proc.Now())
	switch {
	case boot == task.EarlierBoot:
		return ""
	case tree == nil && record.TTY: // no pipe of its output shows whether any is left
		return "its processes cannot be seen from this sandbox, so some may still be running"
	case tree == nil:
		return ""
	case boot == task.BootUnknown:
		return "the boot id is hidden, so a process that had cleared its environment may still be running"
	}
	doubt := tree.DoubtKill(r.here)
	if doubt == "" && r.root.Dir(record.Key()).Runtime().Witnessed() {
		return "a process that could not be found still holds its output"
	}
	return doubt
}

// treeOf finds a running task's processes from outside its supervisor.
func (r reconciler) treeOf(record *task.Record) *proc.Tree {
	run := r.root.Dir(record.Key()).Runtime().LaunchedBy(*record.Run)
	if record.BootOfRun(r.here, proc.Now()) != task.SameBoot {
		// Its pids may be strangers' now. The mark is random, so it is safe in any boot.
		run = task.Run{Token: run.Token, Space: run.Space}
	}
	return runTree(r.root.Tag(), record.Key(), run)
}

// recoveryEnvironment leads a back end's programs to the place that a task was submitted to.
func (r reconciler) recoveryEnvironment(record *task.Record) []string {
	inherited, err := r.root.Environment(record)
	if err != nil { // it need not survive a power cut
		inherited = os.Environ()
	}
	return taskEnvironment(r.root.Path(), record, slices.Concat(inherited, record.Run.SlotEnv), "/", helperMark(r.root.Tag()))
}

func (r reconciler) storeVerdict(tx *Tx, record *task.Record, verdict task.Verdict) error {
	// A result that is already there stands. An unreadable one counts as none, and is replaced.
	if stored, _ := r.root.Dir(record.Key()).Result(); stored != nil && stored.ID == record.ID {
		_, err := tx.Settle(record, func(_, _ *tasklog.Log) (*task.Result, error) { return stored, record.Finish(stored) })
		if err != nil {
			return err
		}
		return tx.propagate(record, stored)
	}
	// A stop may have come since the verdict.
	if verdict.Condition != task.Unstarted || record.Stop != nil {
		return tx.settle(record, verdict.Ending, r.endTime(record, verdict, tx.Now.Time))
	}
	if err := record.Requeue(); err != nil {
		return err
	}
	tx.KeepEnvironment(record)
	return tx.saveWithEvent(record, task.EventQueued)
}

// endTime dates a verdict. A lost task's processes lived until now, unless it was stopped, and an
// earlier caller, who could not store its outcome, has shown it.
func (i *Inspector) endTime(record *task.Record, verdict task.Verdict, now time.Time) time.Time {
	switch {
	case verdict.Ending.Failure.Code != task.CodeWorkerLost:
		return verdict.At
	case record.Stop == nil:
		return now
	}
	return cmp.Or(i.root.Dir(record.Key()).Runtime().NoCommandSince(), now)
}

// killIfUnreadable ends the processes of a task that only the index still knows.
func (r reconciler) killIfUnreadable(run taskfs.Running) error {
	r.root.Journal().AwaitPublished() // a new task shows in the index before its record does
	if _, err := r.root.Load(run.Key); !isUnreadable(err) {
		return nil
	}
	if now, found := r.root.View().FindRunning(run.Key); !found || now.Token != run.Token { // it has settled, and been removed
		return nil
	}
	tree := &proc.Tree{Mark: runMark(r.root.Tag(), run.Key, run.Token), Run: task.Run{Space: r.here}}
	if r.probe(run.Key) == task.Present { // so its supervisor is of this boot, and leads to what shows no mark
		tree.Run = r.root.Dir(run.Key).Runtime().LaunchedBy(tree.Run)
	}
	return backend.Remains{Tree: tree}.KillTree()
}

// evict frees the slot of a task that the index calls running, whose record does not say
// so, and which has no supervisor.
func (r reconciler) evict(key task.Key) error {
	seen, found := r.root.View().FindRunning(key)
	if !found || r.probe(key) != task.Absent { // it has just settled, or is being settled
		return nil
	}
	if err := r.killIfUnreadable(seen); err != nil {
		return err
	}
	return r.transactEnding(func(tx *Tx) error {
		record, err := tx.Load(key)
		if err != nil && !isUnreadable(err) {
			return err
		}
		if err == nil && record.Status == task.Running {
			return nil
		}
		for _, run := range tx.Running() {
			if run.Key == key {
				tx.Evict(run)
			}
		}
		return nil
	})
}
