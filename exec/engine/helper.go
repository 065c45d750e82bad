package engine

import (
	"fmt"
	"os"
	"sync/atomic"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// helper is what an Engine knows of the detached process that it is in.
type helper struct {
	subject atomic.Pointer[string]
	// context is that of whoever forked it. It is empty for a task of the first release, which has none.
	context    task.ContextID
	isLauncher bool
}

// openAsHelper is Open for a detached process. Its warnings go to helpers.log, under a subject.
func openAsHelper(dir, subject string) (*Engine, error) {
	proc.NameSelf()
	proc.ResetSignals()
	e, err := Open(dir, nil)
	if err != nil {
		return nil, err
	}
	e.root.TxLock().NeverGiveUp()
	e.Contexts.helper = &helper{}
	e.Contexts.helper.subject.Store(&subject)
	e.onWarn = func(err error) { e.root.HelperLog().Write(*e.Contexts.helper.subject.Load(), err.Error()) }
	return e, nil
}

func taskSubject(key task.Key) string { return "task " + string(key) }

func helperSubject(role, arg string) string {
	switch role {
	case RoleSupervisor:
		if arg == StandbyFlag {
			return "supervisor"
		}
		return taskSubject(task.Key(arg))
	case RoleRetention:
		return arg
	}
	return "launcher " + arg
}

// LogFailure writes the error that ends a helper to its stderr, in the form of helpers.log.
func LogFailure(role, arg string, err error) {
	fmt.Fprint(os.Stderr, taskfs.HelperLogLine(helperSubject(role, arg), err.Error()))
}
