package engine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/crash"
	"tasks/taskfs/task"
)

// The first arguments with which this program starts itself, detached. The second is the root.
const (
	RoleSupervisor = "__supervise" // then the task's key, or StandbyFlag and an address
	RoleLauncher   = "__launch"    // then its context
	RoleStandIn    = "__stand-in"  // then its context, and the limits to take on before it becomes RoleLauncher
	RoleRetention  = "__retain"    // then its subject in helpers.log
)

// CanStartHelpers is set by the main package, which knows those roles. Any other program, such
// as a test, would start itself again without end.
var CanStartHelpers bool

// helperEnv has none of the caller's variables, which may be secrets, except the race
// detector's, and other roots' marks: to those roots a helper is just another descendant.
func (e *Engine) helperEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !strings.HasPrefix(setting, proc.MarkPrefix) && !strings.HasPrefix(setting, "GORACE=")
	})
	// One thread's worth of runtime is enough, and the smallest.
	return task.MergeEnv(slices.Concat(env, crash.Environ(), []string{helperMark(e.root.Tag()), "GOMAXPROCS=1"}))
}

// startHelper starts this program again, detached.
func (e *Engine) startHelper(role string, files []*os.File, args ...string) error {
	if !CanStartHelpers {
		return errors.New("this program has no helper roles")
	}
	env := e.helperEnv()
	stderr, err := e.root.HelperLog().Open()
	if err == nil { // a helper does its work without a log, too
		defer stderr.Close()
	}
	err = proc.Detach(proc.Helper{
		Args: append([]string{role, e.root.Path()}, args...), Env: env, Stderr: stderr, Files: files,
		BeforeExec: e.helperScope(role, args, env), Relaxed: role == RoleSupervisor,
	})
	if err != nil {
		return fmt.Errorf("cannot start a background process (the next command will try again): %w", err)
	}
	return nil
}

// openAsHelper is Open for a detached process. Its warnings go to helpers.log, under a subject.
func openAsHelper(dir, subject string) (*Engine, error) {
	proc.NameSelf()
	proc.ResetSignals()
	e, err := Open(dir, nil)
	if err != nil {
		return nil, err
	}
	e.root.NeverGiveUp()
	e.Contexts.helper = &helper{}
	e.Contexts.helper.subject.Store(&subject)
	e.onWarn = func(err error) { e.root.HelperLog().Write(*e.Contexts.helper.subject.Load(), err.Error()) }
	return e, nil
}

// helper is what an Engine knows of the detached process that it is in.
type helper struct {
	subject atomic.Pointer[string]
	// context is that of whoever forked it, or empty if the first release's task did not say.
	context    task.ContextID
	isLauncher bool
}

func taskSubject(key task.Key) string { return "task " + string(key) }

// LogFailure writes the error that ends a helper to its stderr, in the form of helpers.log.
func LogFailure(role, arg string, err error) {
	fmt.Fprint(os.Stderr, taskfs.HelperLogLine(helperSubject(role, arg), err.Error()))
}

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
