package engine

import (
	"errors"
	"slices"
	"strings"

	"tasks/exec/backend/registry"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// ErrQueueFull is in the refusal of a task that may be admitted once others have started.
var ErrQueueFull = errors.New("tasks would be queued, and max_queued")

// checkAdmissions refuses, now that it is known who starts, what may not start or may not wait.
func (a *admitter) checkAdmissions() error {
	records := make([]*task.Record, len(a.submission.Admissions))
	for i, admission := range a.submission.Admissions {
		records[i] = admission.Record
		if admission.Replayed || admission.request == nil {
			continue
		}
		if err := a.checkAdmitted(admission.Record, admission.request.NoQueue); err != nil {
			return admission.request.Locate(err)
		}
	}
	if !a.intent.Wait || a.caller.Enclosing == "" {
		return nil
	}
	explainer, err := a.explainer()
	if err != nil {
		return err
	}
	return explainer.CheckDeadlock(task.KeyOf(a.caller.Owner, a.caller.Enclosing), records, false)
}

func (a *admitter) checkAdmitted(record *task.Record, noQueue bool) error {
	var err error
	switch {
	case record.Status == task.Running:
		err = a.checkCommand(record, record.Run.Grant)
	case record.Status == task.Queued && noQueue && !record.AwaitsReplaced():
		err = a.errWouldWait(record)
	case record.Status == task.Queued && a.Queued() > a.config.MaxQueued:
		err = fault.Refusedf("%d %w is %d", a.Queued(), ErrQueueFull, a.config.MaxQueued).
			Hintf("wait for some to finish, or raise it with: tasks config max_queued N")
	}
	if err != nil {
		return err
	}
	return checkLauncherCanWork(record)
}

func (a *admitter) errWouldWait(record *task.Record) error {
	if record.OnHold() {
		return fault.Refusedf("the task cannot start now: it would be held").Hintf("drop --hold or --no-queue")
	}
	explainer, err := a.explainer()
	if err != nil {
		return err
	}
	return fault.Refusedf("the task cannot start now: it would wait for %s", explainer.Explain(record)).Hintf("without --no-queue it waits")
}

// checkLauncherCanWork refuses a task whose launcher would keep its turn in the queue for ever.
func checkLauncherCanWork(record *task.Record) error {
	if record.NeedsLauncher() && !enoughForLauncher(record.Caller.Limits) {
		return fault.Refusedf("a task that is queued or has a hook needs a limit on open files of %d or more", minLauncherFiles).
			Hintf("raise ulimit -n, or lower it inside the command")
	}
	return nil
}

// checkCommand refuses a task whose program does not exist, given where it would run.
func (a *admitter) checkCommand(record *task.Record, grant task.Grant) error {
	inherited, err := a.inherited(record)
	if err != nil {
		return err
	}
	env := slices.Concat(inherited, textutil.Strings[string](record.Env), grant.SlotEnv)
	err = registry.For(grant.Placement).CheckCommand(record, env)
	if err == nil {
		return nil
	}
	refusal := fault.Errorf(fault.NoCommand, "%w", err)
	if record.Agent.HasProfile() {
		return refusal.Hintf("install the agent's program, and put it on PATH")
	}
	if strings.ContainsAny(string(record.Command[0]), " |&;<>$=") {
		line := strings.Join(textutil.Strings[string](record.Command), " ")
		return refusal.Hintf("a shell line needs -c: tasks run -c %s", textutil.ShellLine([]string{line}))
	}
	return refusal
}
