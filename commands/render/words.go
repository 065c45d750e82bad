package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
)

// span is a length of time in its two largest units.
func span(d time.Duration) string {
	switch d = max(d, 0); {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 24*time.Hour:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd%02dh", d/(24*time.Hour), d%(24*time.Hour)/time.Hour)
}

// relative is how far t is from now, in its largest unit.
func relative(t, now time.Time) string {
	d := now.Sub(t).Abs()
	text := fmt.Sprintf("%ds", d/time.Second)
	if d >= time.Minute {
		text = span(d)
		text = text[:strings.IndexAny(text, "dhm")+1]
	}
	if t.Sub(now) > time.Second {
		return "in " + text
	}
	return text + " ago"
}

// localTimes rewrites the RFC 3339 times in a phrase of the JSON for the reader's clock.
func localTimes(phrase string) string {
	words := strings.Split(phrase, " ")
	for i, word := range words {
		words[i] = localTime(word)
	}
	return strings.Join(words, " ")
}

// localTime leaves text that is not a time as it is.
func localTime(text string) string {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return text
	}
	return t.Local().Format(time.DateTime)
}

// ran is how long a task has run, or empty if it never started.
func ran(t *exec.Task, now time.Time) string {
	if t.StartedAt.IsZero() {
		return ""
	} else if t.Result != nil {
		now = t.FinishedAt
	}
	return span(now.Sub(t.StartedAt))
}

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
	case t.Restart != "" && t.BetweenAttempts():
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
func detail(t *exec.Task) string {
	switch r := t.Result; {
	case r != nil && r.Error != nil && r.Error.Code == task.CodeExitStatus:
		return "exit " + strconv.Itoa(*r.ExitCode)
	case r != nil && r.Error != nil && r.Error.Code == task.CodeSignaled:
		return r.Signal
	case t.Stop != nil && t.Stop.Origin == task.OriginDeadline:
		return "deadline"
	case t.Stop != nil:
		return fmt.Sprintf("%s, by %s", t.Stop.Origin, t.Stop.RequestedBy)
	case r != nil && r.Error != nil:
		return string(r.Error.Code)
	case r != nil:
		return r.Summary
	case t.Restart != "" && t.BetweenAttempts():
		return betweenAttempts(t, time.Now())
	case t.WaitingFor != "":
		return "waits for " + localTimes(t.WaitingFor)
	}
	return joinWords(readiness(t), attempt(t), doing(t))
}

// doing is the progress that a task has reported, unless it is an agent that is held up.
func doing(t *exec.Task) string {
	working := t.Activity == nil || t.Activity.Kind == task.ActivityMessage || t.Activity.Kind == task.ActivityTool
	if t.Progress != nil && working {
		return progress(t.Progress)
	}
	return activity(t.Activity)
}

// Outcome says in a phrase how a task ended, or how it stands.
func Outcome(t *exec.Task) string {
	text := state(t).text
	if t.Result != nil && t.Result.Error != nil {
		return fmt.Sprintf("%s: %s (%s)", text, t.Result.Error.Message, t.Result.Error.Code)
	} else if detail := withDenials(t.DeniedActions, detail(t)); detail != "" {
		return text + ", " + detail
	}
	return text
}
