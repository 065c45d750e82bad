package engine

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"tasks/exec/proc"
	"tasks/taskfs/crash"
	"tasks/taskfs/task"
)

// The first arguments with which this program starts itself, detached. The second is
// the root.
const (
	RoleSupervisor = "__supervise"
	RoleLauncher   = "__sleep"
	RoleHooks      = "__hooks"
)

// startHelper starts this program again, detached. It gets none of the caller's variables, which may be secrets,
// except the race detector's, and other roots' marks: to those roots it is just another
// descendant.
func (e *Engine) startHelper(role string, files []*os.File, args ...string) error {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !strings.HasPrefix(setting, proc.MarkPrefix) && !strings.HasPrefix(setting, "GORACE=")
	})
	// One thread's worth of runtime is enough, and the smallest.
	env = task.MergeEnv(slices.Concat(env, crash.Environ(), []string{helperMark(e.root.Tag()), "GOMAXPROCS=1"}))
	if err := proc.Detach(append([]string{role, e.root.Path()}, args...), env, files); err != nil {
		return fmt.Errorf("cannot start a background process (the next command will try again): %w", err)
	}
	return nil
}

// OpenAsHelper is Open for a detached process, which has nobody to warn.
func OpenAsHelper(dir string) (*Engine, error) {
	proc.NameSelf()
	proc.ResetSignals()
	e, err := Open(dir, nil)
	if err != nil {
		return nil, err
	}
	e.root.NeverGiveUp()
	return e, nil
}
