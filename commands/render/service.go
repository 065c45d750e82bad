package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
)

// readiness is empty for a task with no check, which is ready whenever it runs.
func readiness(t *exec.Task) string {
	switch {
	case t.Status != task.Running || !t.ReadyCheck.Given():
		return ""
	case t.Ready:
		return "ready"
	}
	return "not ready"
}

// attempt is empty for the first.
func attempt(t *exec.Task) string {
	switch {
	case t.Attempt <= 1:
		return ""
	case t.Attempts() == 0:
		return fmt.Sprintf("attempt %d", t.Attempt)
	}
	return fmt.Sprintf("attempt %d/%d", t.Attempt, t.Attempts())
}

func isRestarting(t *exec.Task) bool { return t.Restart != "" && t.BetweenAttempts() }

// betweenAttempts has the cause and the count first, since a narrow column cuts the rest.
func betweenAttempts(t *exec.Task, now time.Time) string {
	last := t.LastAttempt
	if last == nil {
		return attempt(t)
	}
	return fmt.Sprintf("%s, restart %d in %s", briefCause(last), last.Attempt, span(last.RetryAt.Sub(now)))
}

func briefCause(end *task.AttemptEnd) string {
	switch {
	case end.Error == nil:
		return "exit 0"
	case isOwnExit(end.Error.Code):
		return briefExit(end.ExitCode, end.Signal)
	}
	return plainCode(end.Error.Code)
}

func ports(t *exec.Task) string {
	numbers := make([]string, len(t.Ports))
	for i, port := range t.Ports {
		numbers[i] = strconv.Itoa(port)
	}
	return strings.Join(numbers, ",")
}

// withPorts is for the table that programs read, which gets no new column.
func withPorts(t *exec.Task, detail string) string {
	if len(t.Ports) == 0 {
		return detail
	}
	return joinWords(detail, "on port", ports(t))
}

// stopSignal is empty for a task that is stopped as any other is.
func stopSignal(t *exec.Task) string {
	if t.StopLeader {
		return cmp.Or(t.StopSignal, "SIGTERM") + ", to the command first"
	}
	return t.StopSignal
}

// service writes a task's readiness, ports, way of stopping and attempts.
func (s sheet) service(t *exec.Task) {
	switch {
	case readiness(t) == "":
	case t.Ready:
		s.styled("ready", cell{"yes", green})
	default:
		s.prose("ready", "no; it needs "+t.ReadyCheck.String())
	}
	s.line("ports", ports(t))
	s.line("restart", string(t.Restart))
	s.line("stops with", stopSignal(t))
	s.linef(t.Attempt > 0 && t.Attempts() > 1, "attempt", "%d of %d", t.Attempt, t.Attempts())
	s.linef(t.Attempt > 0 && t.Attempts() == 0, "attempt", "%d", t.Attempt)
	last := t.LastAttempt
	if last == nil {
		return
	}
	cause := "exited with code 0"
	if last.Error != nil {
		cause = last.Error.Message
	}
	s.prose("last cause", fmt.Sprintf("%s (attempt %d, %s)", cause, last.Attempt, relative(last.EndedAt, s.now)))
	if t.BetweenAttempts() {
		s.line("next attempt", "in "+span(last.RetryAt.Sub(s.now)))
	}
}
