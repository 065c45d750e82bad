package render

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// overview writes the table of ls for a terminal, where the room goes to what tells the rows apart.
func overview(w io.Writer, s Screen, branches []branch, layout Layout, now time.Time) {
	tasks := make([]*exec.Task, len(branches))
	for i, b := range branches {
		tasks[i] = b.Task
	}
	titles := distinctTitles(tasks)
	details := plainDetails(tasks, now)
	const leastTitle, mostNeeded = 14, 26
	columns := []column{
		idColumn(branches), ownerColumn(), {title: "NAME", minWidth: 8, optional: true, spare: 3}, {title: "STATUS"},
		{title: " CPU", optional: true}, {title: " MEM", optional: true},
		{title: "QUEUE", minWidth: 6, optional: true, spare: 6}, {title: slotTitle(tasks), minWidth: 5, optional: true, spare: 5},
		{title: "PORTS", minWidth: 5, optional: true, spare: 5},
		{title: "CREATED"}, {title: "RAN", optional: true}, {title: "SPEND", optional: true, spare: 7},
		{title: "DETAIL", minWidth: detailWidth(tasks), steady: layout.steadyDetail, optional: true, spare: 4},
		{title: "TASK", minWidth: min(max(widthToDiffer(titles), leastTitle), mostNeeded), spare: 2},
	}
	showQueue := slices.ContainsFunc(tasks, func(t *exec.Task) bool { return t.Queue != task.DefaultQueue })
	rows := make([][]cell, len(branches))
	for i, b := range branches {
		queue := ""
		if showQueue {
			queue = b.Queue
		}
		rows[i] = []cell{
			{b.lines + b.ID, bold}, layout.owner(b.Task), {text: b.Name}, stateInLine(b.Task),
			layout.Loads[b.ID].cpu(), layout.Loads[b.ID].memory(),
			{text: queue}, {text: strings.Join(slotValues(b.Task), " ")}, {text: ports(b.Task)},
			{relative(b.CreatedAt, now), dim}, {text: ran(b.Task, now)}, {text: briefSpend(b.Spend)},
			{text: withDenials(b.DeniedActions, details[i])}, {text: titles[i]},
		}
	}
	widths := fitOverview(columns, rows, s.Width)
	last := len(columns) - 1
	titles = showDifferences(titles, widths[last])
	for i, title := range titles {
		rows[i][last].text = title
	}
	// What the shorter titles leave over goes to the other columns.
	columns[last].minWidth = min(max(columns[last].minWidth, distinctWidth(titles)), max(widths[last], leastTitle))
	s.grid(w, columns, fitOverview(columns, rows, s.Width), rows)
}

// fitOverview gives up the columns of times sooner than cut the texts short.
func fitOverview(columns []column, rows [][]cell, room int) []int {
	widths := measure(columns, rows)
	dropIfTight := func(title string, textWidth int) {
		wanted := make([]int, len(widths))
		for i, width := range widths {
			wanted[i] = min(width, max(textWidth, columns[i].minWidth))
		}
		if total(wanted) > room {
			widths[slices.IndexFunc(columns, func(c column) bool { return c.title == title })] = 0
		}
	}
	dropIfTight("CREATED", 32)
	dropIfTight("RAN", 20)
	fit(columns, widths, room)
	return widths
}

func stateInLine(t *exec.Task) cell {
	c := state(t)
	if t.Place > 0 {
		c.text += " #" + strconv.Itoa(t.Place)
	}
	return c
}

// slotTitle says GPU if all the slot variables are ones that choose a device.
func slotTitle(tasks []*exec.Task) string {
	for _, t := range tasks {
		for name := range t.SlotEnv {
			if !strings.HasSuffix(name, "_VISIBLE_DEVICES") && !strings.Contains(name, "GPU") {
				return "SLOT"
			}
		}
	}
	return "GPU"
}

func slotValues(t *exec.Task) (values []string) {
	for _, name := range slices.Sorted(maps.Keys(t.SlotEnv)) {
		values = append(values, t.SlotEnv[name])
	}
	return slices.Compact(values)
}

// maxTitle bounds how far titles are compared. A command may be megabytes long.
const maxTitle = 4096

// distinctTitles adds the command to a title that several commands share, and then the labels
// to one that several sets of labels do.
func distinctTitles(tasks []*exec.Task) []string {
	titles := make([]string, len(tasks))
	commands := make([]string, len(tasks))
	labels := make([]string, len(tasks))
	bounded := func(text string) string { return Clean(textutil.Clip(text, maxTitle)) }
	for i, t := range tasks {
		titles[i] = bounded(t.Title())
		labels[i] = bounded(strings.Join(t.Labels(), " "))
		if t.Agent == "" {
			commands[i] = bounded(t.CommandLine())
		}
	}
	disambiguate(titles, commands)
	disambiguate(titles, labels)
	return titles
}

// disambiguate extends each title that is shared by rows whose additions differ.
func disambiguate(titles, additions []string) {
	sample := map[string]string{}
	ambiguous := map[string]bool{}
	for i, title := range titles {
		if other, seen := sample[title]; seen && other != additions[i] {
			ambiguous[title] = true
		}
		sample[title] = additions[i]
	}
	for i, addition := range additions {
		if ambiguous[titles[i]] && addition != "" {
			titles[i] += " · " + addition
		}
	}
}
