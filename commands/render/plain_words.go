package render

import (
	"cmp"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
)

// plainDetails gives a reason for waiting only once in a line, with the first task that has it.
func plainDetails(tasks []*exec.Task, now time.Time) []string {
	firstPlace := map[string]int{}
	for _, t := range tasks {
		if t.Place > 0 {
			firstPlace[t.WaitingFor] = min(t.Place, cmp.Or(firstPlace[t.WaitingFor], t.Place))
		}
	}
	details := make([]string, len(tasks))
	for i, t := range tasks {
		if t.Place == 0 || t.Place == firstPlace[t.WaitingFor] {
			details[i] = plainDetail(t, now)
		}
	}
	return details
}

// plainDetail is detail with no codes in it, and with the last line of a command that runs or has failed.
func plainDetail(t *exec.Task, now time.Time) string {
	code := errorCode(t)
	switch {
	case isOwnExit(code):
		return withLine(detail(t, now), lastOf(previewLines(t.Result.Output)))
	case t.Stop != nil:
		return plainStop(t.Stop)
	case code != "":
		return plainCode(code)
	case t.Status == task.Running && t.WaitingFor == "" && doing(t) == "":
		return withLine(detail(t, now), t.LastLine())
	case t.Held:
		return "on hold"
	case !t.StartTime().IsZero():
		return "starts " + clockTime(t.StartTime(), now)
	}
	return detail(t, now)
}

func withLine(words, line string) string {
	line = strings.Join(strings.Fields(line), " ")
	if words == "" || line == "" {
		return words + line
	}
	return words + ": " + line
}

func lastOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return lines[len(lines)-1]
}

func plainStop(stop *task.Cause) string {
	switch {
	case stop.Reason != "":
		return stop.Reason
	case stop.Origin == task.OriginDeadline:
		return "timed out"
	case stop.Origin == task.OriginProcess:
		return "interrupted"
	case stop.Origin == task.OriginSession && stop.RequestedBy == task.BySystem:
		return "its bound process ended"
	}
	switch stop.RequestedBy {
	case task.ByUser:
		return "by you"
	case task.ByMCP:
		return "by an agent"
	case task.BySystem:
		return "automatically"
	}
	return "by " + strings.Replace(string(stop.RequestedBy), ":", " ", 1)
}

func plainCode(code task.Code) string {
	switch code {
	case task.CodeStartFailed:
		return "could not start"
	case task.CodeWorkerLost:
		return "supervisor died"
	case task.CodeQueueTimeout:
		return "queued too long"
	case task.CodeWorkerCancelled:
		return "by itself"
	}
	return strings.ReplaceAll(string(code), "_", " ")
}
