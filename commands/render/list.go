package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
)

// Layout is how ls shows its tasks.
type Layout struct {
	Owners   bool
	Tree     bool
	Timeline bool
}

// idColumn cuts only a long id that a caller chose, however deep in a tree a short one is.
func idColumn(branches []branch) column {
	const shortID = 12
	c := column{title: "ID"}
	for _, b := range branches {
		c.minWidth = max(c.minWidth, widthOf(b.lines)+min(len(b.ID), shortID))
	}
	return c
}

// detailWidth is the least that the detail is cut to. What an agent is doing takes more words than an exit code.
func detailWidth(tasks []*exec.Task) int {
	if slices.ContainsFunc(tasks, func(t *exec.Task) bool { return t.Activity != nil }) {
		return 18
	}
	return 10
}

func ownerColumn() column { return column{title: "OWNER", minWidth: 8, optional: true, spare: 1} }

func (l Layout) owner(t *exec.Task) cell {
	if !l.Owners {
		return cell{}
	}
	return cell{text: t.Owner}
}

// List writes the table of ls.
func List(w io.Writer, s Screen, tasks []*exec.Task, layout Layout, now time.Time) {
	branches := flat(tasks)
	if layout.Tree {
		branches = nested(tasks)
	}
	if layout.Timeline {
		timeline(w, s, branches, layout, now)
		return
	}
	columns := []column{
		idColumn(branches), ownerColumn(), {title: "NAME", minWidth: 8, optional: true, spare: 3}, {title: "STATUS"},
		{title: "CREATED", spare: 7}, {title: "RAN", spare: 6}, {title: "SPEND", optional: true, spare: 5},
		{title: "DETAIL", minWidth: detailWidth(tasks), optional: true, spare: 4}, {title: "TASK", minWidth: 14, spare: 2},
	}
	rows := make([][]cell, len(branches))
	for i, b := range branches {
		rows[i] = []cell{
			{b.lines + b.ID, bold}, layout.owner(b.Task), {text: b.Name}, state(b.Task),
			{relative(b.CreatedAt, now), dim}, {text: ran(b.Task, now)}, {text: briefSpend(b.Spend)},
			{text: withDenials(b.DeniedActions, detail(b.Task))}, {text: b.Title()},
		}
	}
	s.table(w, columns, rows)
}

// Frame is one screenful of ls --watch. The running tasks are the last to be left out.
func Frame(s Screen, list *exec.List, layout Layout, now time.Time) string {
	room := s.Height - 2 // the summary and the titles
	if layout.Timeline {
		room-- // the legend
	}
	tasks := slices.Clone(list.Tasks)
	for i, t := range slices.Backward(list.Tasks) {
		if len(tasks) > room && t.Status != task.Running {
			tasks = slices.Delete(tasks, i, i+1)
		}
	}
	tasks = tasks[:max(min(len(tasks), room), 0)]
	summary := fmt.Sprintf("%s  %d active", now.Format(time.TimeOnly), list.Active)
	if list.More || len(tasks) < len(list.Tasks) {
		summary += ", more than are shown"
	}
	var frame strings.Builder
	frame.WriteString(s.line(cell{summary + "  (q quits)", dim}) + "\n")
	if len(tasks) > 0 {
		List(&frame, s, tasks, layout, now)
	}
	return frame.String()
}
