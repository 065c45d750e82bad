package render

import (
	"fmt"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Picker is the table of ls, titles first, with a mark on one of its tasks.
func Picker(s Screen, tasks []*exec.Task, picked int, layout Layout, now time.Time) []string {
	const mark, margin = "▸ ", "  "
	inner := s
	inner.Width = max(s.Width-len(margin), 1)
	layout.steadyDetail = s.Width / 4 // or each line of output would shift the columns
	var table strings.Builder
	overview(&table, inner, flat(tasks), layout, now)
	lines := strings.Split(strings.TrimSuffix(table.String(), "\n"), "\n")
	for i, line := range lines {
		if i == picked+1 {
			lines[i] = s.paint(reverse, pad(mark+textutil.PlainText(line), s.Width))
		} else {
			lines[i] = margin + line
		}
	}
	return lines
}

// Heading is a rule across the screen that says whose output is below it, and which part.
func Heading(s Screen, t *exec.Task, part string) string {
	if part != "" {
		part = " " + cut(Clean(part), s.Width/2) + " "
	}
	words := Outcome(t)
	switch {
	case t.Stop != nil:
		words = state(t).text + ", " + plainStop(t.Stop)
	case t.Status == task.Queued && t.Priority != 0:
		words = fmt.Sprintf("priority %d, %s", t.Priority, words)
	}
	room := max(s.Width-widthOf(part)-len("--   --"), 2)
	name := cut(Called(t), room/2)
	words = cut(Clean(words), room-widthOf(name))
	rule := strings.Repeat("─", room-widthOf(name)-widthOf(words)+1)
	return s.Dim("── ") + s.Bold(name) + " " + s.paint(state(t).style, words) + " " + s.Dim(rule) + s.Notice(part) + s.Dim("─")
}
