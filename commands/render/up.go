package render

import (
	"fmt"

	"tasks/exec"
	"tasks/taskfs/task"
)

// CameUp says that a project's task is up, and what was done for that.
func CameUp(a exec.Admission) string {
	line := a.Name + " is ready"
	switch {
	case a.Status == task.Completed:
		line = a.Name + " has completed"
	case a.Held:
		line = a.Name + " is held"
	case a.Paused:
		line = a.Name + " is paused"
	case a.AssignedPort() != 0:
		line += fmt.Sprintf(", with PORT=%d", a.AssignedPort())
	}
	switch {
	case a.Admission == exec.Replayed:
		return line + " (unchanged)"
	case a.Restarts != nil:
		return line + " (restarted)"
	}
	return line
}

// AttemptEnded says why a task is being run again.
func AttemptEnded(t *exec.Task) string {
	return fmt.Sprintf("%s is restarting: attempt %d ended with %s", t.Name, t.LastAttempt.Attempt, briefCause(t.LastAttempt))
}
