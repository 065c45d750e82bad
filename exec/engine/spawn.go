package engine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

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

// spawner starts a root's helpers.
type spawner struct {
	*warner
	root *taskfs.Root
}

// helperEnv has none of the caller's variables, which may be secrets, except the race
// detector's, and other roots' marks: to those roots a helper is just another descendant.
func (s spawner) helperEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !strings.HasPrefix(setting, proc.MarkPrefix) && !strings.HasPrefix(setting, "GORACE=")
	})
	// One thread's worth of runtime is enough, and the smallest.
	return task.MergeEnv(slices.Concat(env, crash.Environ(), []string{helperMark(s.root.Tag()), "GOMAXPROCS=1"}))
}

// startHelper starts this program again, detached.
func (s spawner) startHelper(role string, files []*os.File, args ...string) error {
	if !CanStartHelpers {
		return errors.New("this program has no helper roles")
	}
	env := s.helperEnv()
	stderr, err := s.root.HelperLog().Open()
	if err == nil { // a helper does its work without a log, too
		defer stderr.Close()
	}
	err = proc.Detach(proc.Helper{
		Args: append([]string{role, s.root.Path()}, args...), Env: env, Stderr: stderr, Files: files,
		BeforeExec: s.helperScope(role, args, env), Relaxed: role == RoleSupervisor,
	})
	if err != nil {
		return fmt.Errorf("cannot start a background process (the next command will try again): %w", err)
	}
	return nil
}
