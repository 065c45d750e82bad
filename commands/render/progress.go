package render

import (
	"fmt"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
)

// Progress is how far some work has come.
type Progress struct {
	share float64 // from 0 to 1, or 0 if it is not known
	text  string
}

// Counted is the progress of work on a number of tasks.
func Counted(doing string, done, total int) Progress {
	return Progress{float64(done) / float64(max(total, 1)), fmt.Sprintf("%s %d/%d", doing, done, total)}
}

// Waiting is the progress of the tasks that someone waits for.
func Waiting(tasks []*exec.Task, now time.Time) Progress {
	var done float64
	for _, t := range tasks {
		done += shareOf(t)
	}
	var parts []string
	var news string
	if len(tasks) == 1 {
		t := tasks[0]
		parts = []string{joinWords(label(t), state(t).text, ran(t, now))}
		news = detail(t, now)
	} else {
		parts = statusCounts(tasks)
		news = firstReport(tasks)
	}
	if left := timeLeft(tasks, now); left >= time.Second {
		parts = append(parts, aboutLeft(left))
	}
	if news != "" {
		parts = append(parts, news)
	}
	return Progress{done / float64(max(len(tasks), 1)), strings.Join(parts, ", ")}
}

func statusCounts(tasks []*exec.Task) []string {
	counts := map[task.Status]int{}
	for _, t := range tasks {
		counts[t.Status]++
	}
	finished := len(tasks) - counts[task.Queued] - counts[task.Running]
	parts := []string{fmt.Sprintf("%d/%d done", finished, len(tasks))}
	for _, status := range []task.Status{task.Failed, task.Cancelled, task.Running} {
		parts = appendCount(parts, counts[status], string(status))
	}
	return parts
}

// firstReport is the progress of the first running task that tells of its own.
func firstReport(tasks []*exec.Task) string {
	for _, t := range tasks {
		if t.Status == task.Running && t.Progress != nil {
			return label(t) + ": " + progress(t.Progress)
		}
	}
	return ""
}

func aboutLeft(left time.Duration) string {
	return "~" + strings.Replace(span(left.Round(time.Second)), ".0", "", 1) + " left"
}

// shareOf is how much of a task is done, by its own account while it runs.
func shareOf(t *exec.Task) float64 {
	if t.Result != nil {
		return 1
	}
	if p := t.Progress; p != nil && p.Done != nil && p.Total != nil && *p.Total > 0 {
		return min(max(*p.Done / *p.Total, 0), 1)
	}
	return 0
}

// longestEstimate is where a guess stops being of use.
const longestEstimate = 365 * 24 * time.Hour

// timeLeft supposes that as many tasks go on running at once as do now, and that each takes
// as long as it says itself, or else as the completed ones took. It is 0 with nothing to go by.
func timeLeft(tasks []*exec.Task, now time.Time) time.Duration {
	var took, completed float64
	for _, t := range tasks {
		if t.Status == task.Completed {
			took += float64(t.FinishedAt.Sub(t.StartedAt))
			completed++
		}
	}
	var work, longest, running float64
	for _, t := range tasks {
		left := took / max(completed, 1)
		share := shareOf(t)
		spent := float64(now.Sub(t.StartedAt))
		switch {
		case t.Result != nil:
			continue
		case t.Status == task.Running && share > 0:
			left = spent * (1 - share) / share
			running++
		case completed == 0:
			return 0
		case t.Status == task.Running:
			left = max(left-spent, 0)
			running++
		}
		work += left
		longest = max(longest, left)
	}
	if running == 0 || longest > float64(longestEstimate) {
		return 0
	}
	return time.Duration(max(work/running, longest))
}

// Line is the progress as one line of the screen, with a bar if the text leaves room for one.
// The last column stays empty, where a terminal might wrap.
func (p Progress) Line(s Screen) string {
	const minBar, maxBar = 10, 24
	text := cut(Clean(p.text), s.Width-1)
	width := min(s.Width/6, maxBar)
	if p.share == 0 || width < minBar || s.Width-1-width-1 < min(widthOf(text), 48) {
		return text
	}
	filled := int(min(p.share, 1) * float64(width))
	return s.paint(cyan, strings.Repeat(runningMark, filled)) + s.paint(dim, strings.Repeat(waitingMark, width-filled)) +
		" " + cut(text, s.Width-1-width-1)
}
