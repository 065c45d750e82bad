package engine

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"tasks/exec/proc"
	"tasks/exec/request"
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

// runTree is the processes of one run of a task.
func runTree(rootTag string, key task.Key, run task.Run) *proc.Tree {
	return &proc.Tree{Mark: runMark(rootTag, key, run.Token), Run: run}
}

// helperMark marks supervisors, launchers and hooks: the root's, but no task's.
func helperMark(rootTag string) string { return mark(rootTag, "helper") }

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

// taskEnvironment builds on what a task inherited, for a process that runs in dir. Later
// settings win, so neither the caller nor -e can misname the task.
func taskEnvironment(rootPath string, record *task.Record, inherited []string, dir string, ours ...string) []string {
	if proc.Getenv(inherited, "PWD") != "" {
		inherited = append(slices.Clip(inherited), "PWD="+dir)
	}
	return task.MergeEnv(slices.Concat(inherited, record.Agent.AllowEnv(), textutil.Strings[string](record.Env), ours, []string{
		envDir + "=" + rootPath, envOwner + "=" + record.Owner,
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
