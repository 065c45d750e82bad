package render

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Load is what a running task takes of the machine.
type Load struct {
	Cores  *float64 // nil until it has been measured twice
	Memory int64
}

func (l Load) cpu() cell {
	if l.Cores == nil {
		return cell{}
	}
	return cell{text: fmt.Sprintf("%3.0f%%", *l.Cores*100)}
}

// memory takes four columns, whatever the size.
func (l Load) memory() cell {
	if l.Memory == 0 {
		return cell{}
	}
	size := float64(l.Memory) / 1024
	units := "KMGTP"
	for size >= 999.5 && len(units) > 1 {
		size /= 1024
		units = units[1:]
	}
	if size < 9.95 {
		return cell{text: fmt.Sprintf("%.1f%c", size, units[0])}
	}
	return cell{text: fmt.Sprintf("%3.0f%c", size, units[0])}
}

const reverse style = "7"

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

// Called is a task's name, or else its id.
func Called(t *exec.Task) string {
	if t.Name != "" {
		return Clean(t.Name)
	}
	return t.ID
}

// Detached says what becomes of a task that the user has left.
func Detached(t *exec.Task) string {
	if !t.Status.Active() {
		return "detached from " + Called(t)
	}
	return "detached from " + Called(t) + ", which is left " + string(t.Status)
}

// Bold marks clean text that names something.
func (s Screen) Bold(text string) string { return s.paint(bold, text) }

// Dim marks clean text that matters less.
func (s Screen) Dim(text string) string { return s.paint(dim, text) }

// Notice marks clean text that should not be missed.
func (s Screen) Notice(text string) string { return s.paint(yellow, text) }

// Alarm marks clean text that tells of a failure.
func (s Screen) Alarm(text string) string { return s.paint(red, text) }

// Highlight marks the matches in clean text.
func (s Screen) Highlight(text string, pattern *regexp.Regexp) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string { return s.paint(reverse, match) })
}
