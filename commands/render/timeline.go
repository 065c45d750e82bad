package render

import (
	"cmp"
	"io"
	"strings"
	"time"

	"tasks/exec"
)

const (
	waitingMark, runningMark = "░", "█"
	// The width of the bars off a terminal, and the least that is worth drawing on one.
	plainBarWidth, minBarWidth = 50, 24
)

// timeline writes a bar for each task, on one axis.
func timeline(w io.Writer, s Screen, branches []branch, layout Layout, now time.Time) {
	columns := []column{
		idColumn(branches), ownerColumn(), {title: "STATUS", spare: 1}, {title: "WAITED", spare: 4}, {title: "RAN", spare: 3},
		{title: "TASK", minWidth: 8, maxWidth: s.Width / 5, spare: 2},
	}
	rows := make([][]cell, len(branches))
	for i, b := range branches {
		created, started, _ := lifetime(b.Task, now)
		rows[i] = []cell{
			{b.lines + b.ID, bold}, layout.owner(b.Task), state(b.Task), {span(started.Sub(created)), dim},
			{text: ran(b.Task, now)}, {text: cmp.Or(b.Name, b.Title())},
		}
	}
	widths := measure(columns, rows)
	chart := axisOf(branches, now)
	if s.Terminal {
		fit(columns, widths, s.Width-max(minBarWidth, s.Width*2/5)-len(gutter))
		chart.width = max(s.Width-total(widths)-len(gutter), 1)
	}
	for i, b := range branches {
		rows[i] = append(rows[i], cell{chart.bar(lifetime(b.Task, now)), state(b.Task).style})
	}
	s.grid(w, append(columns, column{title: chart.title(now)}), append(widths, chart.width), rows)
	legend := waitingMark + " waiting  " + runningMark + " running  " + span(chart.to.Sub(chart.from)) + " in all"
	_, _ = io.WriteString(w, s.line(cell{legend, dim})+"\n")
}

// lifetime is when a task began to wait, stopped waiting, and stopped running.
func lifetime(t *exec.Task, now time.Time) (created, started, ended time.Time) {
	ended = cmp.Or(t.FinishedAt, now)
	return t.CreatedAt, cmp.Or(t.StartedAt, ended), ended
}

// axis maps a stretch of time onto columns.
type axis struct {
	from, to time.Time
	width    int
}

func axisOf(branches []branch, now time.Time) axis {
	a := axis{from: now, width: plainBarWidth}
	for _, b := range branches {
		created, _, ended := lifetime(b.Task, now)
		if created.Before(a.from) {
			a.from = created
		}
		if ended.After(a.to) {
			a.to = ended
		}
	}
	return a
}

// column is where t falls, from 0 to the width.
func (a axis) column(t time.Time) int {
	share := float64(t.Sub(a.from)) / float64(max(a.to.Sub(a.from), 1))
	return min(max(int(share*float64(a.width)+0.5), 0), a.width)
}

// bar is at least one mark long, however short the task.
func (a axis) bar(created, started, ended time.Time) string {
	last := a.width - 1
	from, middle, to := min(a.column(created), last), a.column(started), a.column(ended)
	if ended.After(started) {
		middle = max(min(middle, last), from)
		to = max(to, middle+1)
	} else {
		middle = max(middle, from+1)
		to = middle
	}
	return pad("", from) + strings.Repeat(waitingMark, middle-from) + strings.Repeat(runningMark, to-middle)
}

// title puts the first and the last time at the two ends.
func (a axis) title(now time.Time) string {
	format := time.TimeOnly
	if now.Sub(a.from) > 24*time.Hour {
		format = "01-02 15:04"
	}
	from, to := a.from.In(now.Location()).Format(format), a.to.In(now.Location()).Format(format)
	return pad(from+" ", a.width-len(to)) + to
}
