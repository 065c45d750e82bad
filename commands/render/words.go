package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
)

// state is a task's status, or what it is doing while still running.
func state(t *exec.Task) cell {
	switch {
	case t.Status == task.Completed:
		return cell{string(t.Status), green}
	case t.Status == task.Failed:
		return cell{string(t.Status), red}
	case t.Status == task.Cancelled:
		return cell{string(t.Status), yellow}
	case t.Status == task.Queued:
		return cell{string(t.Status), dim}
	case t.Stop != nil:
		return cell{"stopping", yellow}
	case t.Paused:
		return cell{"paused", yellow}
	case isRestarting(t):
		return cell{"restarting", yellow}
	}
	return cell{string(t.Status), cyan}
}

func progress(p *task.Progress) string {
	if p == nil {
		return ""
	}
	number := func(n *float64) string { return strconv.FormatFloat(*n, 'g', 12, 64) }
	count := ""
	if p.Done != nil {
		count = number(p.Done)
		if p.Total != nil {
			count += "/" + number(p.Total)
		}
	}
	return strings.TrimSpace(count + " " + p.Message)
}

// detail is the few words that say most about a task's status.
func detail(t *exec.Task, now time.Time) string {
	code := errorCode(t)
	switch {
	case isOwnExit(code):
		return briefExit(t.Result.ExitCode, t.Result.Signal)
	case t.Stop != nil && t.Stop.Origin == task.OriginDeadline:
		return "deadline"
	case t.Stop != nil:
		return fmt.Sprintf("%s, by %s", t.Stop.Origin, t.Stop.RequestedBy)
	case code != "":
		return string(code)
	case t.Result != nil:
		return t.Result.Summary
	case isRestarting(t):
		return betweenAttempts(t, now)
	case t.WaitingFor != "":
		return "waits for " + WaitingFor(t)
	}
	return joinWords(readiness(t), attempt(t), doing(t))
}

// errorCode is empty unless a task has ended with an error.
func errorCode(t *exec.Task) task.Code {
	if t.Result == nil || t.Result.Error == nil {
		return ""
	}
	return t.Result.Error.Code
}

// isOwnExit reports whether a code leaves it to the command's exit code or signal to say what happened.
func isOwnExit(code task.Code) bool { return code == task.CodeExitStatus || code == task.CodeSignaled }

func briefExit(exitCode *int, signal string) string {
	if signal != "" || exitCode == nil {
		return signal
	}
	return "exit " + strconv.Itoa(*exitCode)
}

// doing is the progress that a task has reported, unless it is an agent that is held up.
func doing(t *exec.Task) string {
	working := t.Activity == nil || t.Activity.Kind == task.ActivityMessage || t.Activity.Kind == task.ActivityTool
	if t.Progress != nil && working {
		return progress(t.Progress)
	}
	return activity(t.Activity)
}

// Outcome says in a phrase how a task ended, or how it stands now.
func Outcome(t *exec.Task) string {
	text := state(t).text
	if code := errorCode(t); code != "" {
		return fmt.Sprintf("%s: %s (%s)", text, t.Result.Error.Message, code)
	}
	if more := withDenials(t.DeniedActions, detail(t, time.Now())); more != "" {
		return text + ", " + more
	}
	return text
}

func label(t *exec.Task) string { return cmp.Or(t.Name, t.ID) }

// Called is a task's name, or else its id, as clean text.
func Called(t *exec.Task) string { return Clean(label(t)) }

// Detached says what becomes of a task that the user has left.
func Detached(t *exec.Task) string {
	if !t.Status.Active() {
		return "detached from " + Called(t)
	}
	return "detached from " + Called(t) + ", which is left " + string(t.Status)
}

// joinWords joins those of the parts that are not empty.
func joinWords(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// WaitingFor completes "waiting for …", in local time.
func WaitingFor(t *exec.Task) string { return localTimes(t.WaitingFor) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
