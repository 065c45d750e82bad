package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/textutil"
)

// Tallied is the progress of a run of many tasks.
func Tallied(t *exec.Tally, now time.Time) Progress {
	total := fmt.Sprint(t.Total)
	share := float64(t.Done()) / float64(max(t.Total, 1))
	if t.Open {
		total += "+"
		share = 0
	}
	parts := []string{fmt.Sprintf("%d/%s done", t.Done(), total)}
	parts = appendCount(parts, t.Failed, "failed")
	parts = appendCount(parts, t.Cancelled, "cancelled")
	parts = appendCount(parts, t.Running, "running")
	if left := tallyTimeLeft(t, now); left >= time.Second && left < longestEstimate {
		parts = append(parts, aboutLeft(left))
	}
	return Progress{share, strings.Join(parts, ", ")}
}

// tallyTimeLeft supposes that items go on finishing at the pace that they have so far.
func tallyTimeLeft(t *exec.Tally, now time.Time) time.Duration {
	finished := t.Done() - t.Earlier
	if t.Open || t.Running == 0 || t.Completed == 0 {
		return 0
	}
	each := now.Sub(t.Began).Seconds() / float64(finished)
	return time.Duration(min(each*float64(t.Total-t.Done()), longestEstimate.Seconds()) * float64(time.Second))
}

func appendCount(parts []string, count int, what string) []string {
	if count == 0 {
		return parts
	}
	return append(parts, fmt.Sprintf("%d %s", count, what))
}

// Counts is how a run of many tasks went, in one line.
func Counts(t *exec.Tally, now time.Time) string {
	parts := []string{fmt.Sprintf("%d completed", t.Completed)}
	parts = appendCount(parts, t.Failed, "failed")
	parts = appendCount(parts, t.Cancelled, "cancelled")
	parts = appendCount(parts, t.Earlier, "done earlier")
	parts = appendCount(parts, t.Unknown, "unknown")
	parts = appendCount(parts, t.NotStarted(), "not started")
	return strings.Join(parts, ", ") + ", in " + span(now.Sub(t.Began))
}

// Tag is what tells a task from the others of its run: its item, else its name or its command.
func Tag(t *exec.Task) string {
	if t.Item != nil {
		return strings.Join(t.Item, " ")
	}
	return cmp.Or(t.Name, t.Title())
}

// Failure says what did not complete and why. Its last lines of output follow, indented.
func Failure(t *exec.Task) (headline string, lastLines []string) {
	const most, width = 3, 200
	headline = fmt.Sprintf("task %s %s", t.ID, Outcome(t))
	lastLines = []string{"  for: " + textutil.Clip(Tag(t), width)}
	var printed []string
	for line := range strings.Lines(textutil.PlainText(t.Result.Output)) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			printed = append(printed, "  | "+textutil.Clip(strings.ReplaceAll(line, "\t", " "), width))
		}
	}
	return headline, append(lastLines, printed[max(len(printed)-most, 0):]...)
}
