package engine

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"tasks/exec/proc"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// The variables that a task's command is given.
const (
	envID          = "TASKS_ID"
	envDir         = "TASKS_DIR"
	envOwner       = "TASKS_OWNER"
	envBin         = "TASKS_BIN"
	envScratch     = "TASKS_SCRATCH"
	envAttempt     = "TASKS_ATTEMPT"
	envSlot        = "TASKS_SLOT"
	envIndex       = "TASKS_INDEX"
	envResumedFrom = "TASKS_RESUMED_FROM"

	// envFinished names, to an --on-finish command, the task that has finished.
	envFinished = "TASKS_FINISHED_ID"
)

// mark is the variable by which a root knows whose a process is.
func mark(rootTag, whose string) string { return proc.MarkPrefix + rootTag + "=" + whose }

// runMark marks the processes of one run of a task.
func runMark(rootTag string, key task.Key, token string) string {
	return mark(rootTag, token+":"+string(key))
}

// helperMark marks supervisors, launchers and hooks: the root's, but no task's.
func helperMark(rootTag string) string { return mark(rootTag, "helper") }

// Enclosing returns the id of the owner's task that this process is inside, or "".
func (e *Engine) Enclosing(owner string) string {
	id := os.Getenv(envID)
	if id == "" || cmp.Or(os.Getenv(envOwner), task.DefaultOwner) != owner {
		return ""
	}
	tag, key := e.root.Tag(), task.KeyOf(owner, id)
	if dir := os.Getenv(envDir); dir != "" && taskfs.TagOf(dir) != tag {
		return ""
	}
	if givenElsewhere(os.Environ(), tag, key) {
		return ""
	}
	if _, err := e.root.Load(key); errors.Is(err, taskfs.ErrNoTask) {
		return ""
	}
	return id
}

// InsideAnyTask reports whether this process's variables name a task, of whatever owner or root.
// One that has given itself another root or owner through them has left its task.
func (e *Engine) InsideAnyTask() bool {
	id := os.Getenv(envID)
	if id == "" {
		return false
	}
	dir := cmp.Or(os.Getenv(envDir), e.root.Path())
	key := task.KeyOf(cmp.Or(os.Getenv(envOwner), task.DefaultOwner), id)
	return taskfs.HasTask(dir, key) && !givenElsewhere(os.Environ(), taskfs.TagOf(dir), key)
}

// ErrNotInside refuses a verb that makes sense only inside a task.
func ErrNotInside(verb string) error {
	return fault.Invalidf("%s works only inside a task", verb).Hintf("it needs the %s, %s and %s that the task was given", envID, envDir, envOwner)
}

// givenElsewhere reports whether the marks in env show that the id in key came from a
// task of another root or owner, which happens to have a namesake here.
func givenElsewhere(env []string, rootTag string, key task.Key) (elsewhere bool) {
	_, id := key.Split()
	for _, setting := range env {
		if strings.HasPrefix(setting, mark(rootTag, "")) && strings.HasSuffix(setting, ":"+string(key)) {
			return false
		}
		elsewhere = elsewhere || strings.HasPrefix(setting, proc.MarkPrefix) && strings.HasSuffix(setting, "/"+id)
	}
	return elsewhere
}

// callerEnvironment is what a new task inherits: all but what describes the caller's
// own task.
func callerEnvironment() []string {
	personal := []string{envID, envScratch, envAttempt, envSlot, envIndex, envResumedFrom, envFinished, request.EnvBindPID}
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, found := strings.Cut(setting, "=")
		return !found || slices.Contains(personal, name)
	})
	if self, err := os.Executable(); err == nil {
		env = append(env, envBin+"="+self)
	}
	return env
}

// environment builds on what a task inherited, for a process that runs in dir. Later
// settings win, so neither the caller nor -e can misname the task.
func (e *Engine) environment(record *task.Record, inherited []string, dir string, ours ...string) []string {
	if proc.Getenv(inherited, "PWD") != "" {
		inherited = append(slices.Clip(inherited), "PWD="+dir)
	}
	return task.MergeEnv(slices.Concat(inherited, record.Agent.AllowEnv(), textutil.Strings[string](record.Env), ours, []string{
		envDir + "=" + e.root.Path(), envOwner + "=" + record.Owner,
	}))
}

// runVariables tells a running task's command who it is.
func runVariables(rootTag string, record *task.Record, scratch string) []string {
	env := append(slices.Clip(record.Run.SlotEnv),
		envID+"="+record.ID, envScratch+"="+scratch, envAttempt+"="+strconv.Itoa(record.Attempt), runMark(rootTag, record.Key(), record.Run.Token))
	if len(record.Run.Slots) > 0 {
		env = append(env, envSlot+"="+strconv.Itoa(record.Run.Slots[0]))
	}
	if record.Item != nil {
		env = append(env, envIndex+"="+strconv.Itoa(record.Item.Index))
	}
	if record.ResumedFrom != "" {
		env = append(env, envResumedFrom+"="+record.ResumedFrom)
	}
	return env
}
