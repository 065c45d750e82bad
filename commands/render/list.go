package render

import (
	"fmt"
	"io"
	"iter"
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
	Columns  []string // gjson paths, in place of the usual columns
	CSV      bool
	Sorted   bool            // the first tasks matter most
	Loads    map[string]Load // by id

	steadyDetail int // the width of the DETAIL column, if it is not to follow its text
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
	return 12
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
	switch {
	case layout.CSV:
		FieldsOf(tasks, layout.Columns).csv(w, s)
		return
	case len(layout.Columns) > 0:
		FieldsOf(tasks, layout.Columns).table(w, s)
		return
	}
	branches := flat(tasks)
	if layout.Tree {
		branches = nested(tasks)
	}
	switch {
	case layout.Timeline:
		timeline(w, s, branches, layout, now)
	case s.Terminal:
		overview(w, s, branches, layout, now)
	default:
		table := newFullTable(layout, now)
		table.add(branches)
		table.write(w)
	}
}

// longestOverview is the most rows that are fitted to a terminal together.
const longestOverview = 2000

// LongList is List for tasks that come in lots, in the usual columns. With no task it writes
// nothing. A terminal gets very many as several tables.
func LongList(w io.Writer, s Screen, lots iter.Seq[[]*exec.Task], layout Layout, now time.Time) {
	if !s.Terminal {
		table := newFullTable(layout, now)
		for lot := range lots {
			table.add(flat(lot))
		}
		if len(table.rows) > 0 {
			table.write(w)
		}
		return
	}
	var tasks []*exec.Task
	for lot := range lots {
		if len(tasks) >= longestOverview {
			List(w, s, tasks, layout, now)
			tasks = nil
		}
		tasks = append(tasks, lot...)
	}
	if len(tasks) > 0 {
		List(w, s, tasks, layout, now)
	}
}

// Frame is one screenful of ls --watch.
func Frame(s Screen, list *exec.List, layout Layout, now time.Time) string {
	room := s.Height - 2 // the summary and the titles
	if layout.Timeline {
		room-- // the legend
	}
	tasks := list.Tasks
	if layout.Sorted {
		tasks = tasks[:min(len(tasks), max(room, 0))]
	} else {
		tasks = mostWatched(tasks, max(room, 0))
	}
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

// mostWatched keeps, in their order, the n tasks that matter most: those that run, and then by
// turns those next in line and the newest others.
func mostWatched(tasks []*exec.Task, n int) []*exec.Task {
	turns := make(map[*exec.Task]int, len(tasks))
	others := 0
	for _, t := range tasks {
		turns[t] = t.Place
		if t.Place == 0 && t.Status != task.Running {
			others++
			turns[t] = others
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(tasks), func(a, b *exec.Task) int { return turns[a] - turns[b] })
	dropped := ranked[min(n, len(ranked)):]
	return slices.DeleteFunc(slices.Clone(tasks), func(t *exec.Task) bool { return slices.Contains(dropped, t) })
}
