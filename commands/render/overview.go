package render

import (
	"cmp"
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
	yield := func(title string, textWidth int) {
		wanted := make([]int, len(widths))
		for i, width := range widths {
			wanted[i] = min(width, max(textWidth, columns[i].minWidth))
		}
		if total(wanted) > room {
			widths[slices.IndexFunc(columns, func(c column) bool { return c.title == title })] = 0
		}
	}
	yield("CREATED", 32)
	yield("RAN", 20)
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
	for i, t := range tasks {
		titles[i] = Clean(textutil.Clip(t.Title(), maxTitle))
	}
	command := func(t *exec.Task) string {
		if t.Agent != "" {
			return ""
		}
		return t.CommandLine()
	}
	for _, describe := range []func(*exec.Task) string{command, func(t *exec.Task) string { return strings.Join(t.Labels(), " ") }} {
		additions := make([]string, len(tasks))
		sample := map[string]string{}
		ambiguous := map[string]bool{}
		for i, t := range tasks {
			additions[i] = Clean(textutil.Clip(describe(t), maxTitle))
			if other, seen := sample[titles[i]]; seen && other != additions[i] {
				ambiguous[titles[i]] = true
			}
			sample[titles[i]] = additions[i]
		}
		for i, addition := range additions {
			if ambiguous[titles[i]] && addition != "" {
				titles[i] += " · " + addition
			}
		}
	}
	return titles
}

// plainDetails gives a reason for waiting only once in a line, with the first task that has it.
func plainDetails(tasks []*exec.Task, now time.Time) []string {
	firstPlace := map[string]int{}
	for _, t := range tasks {
		if t.Place > 0 {
			firstPlace[t.WaitingFor] = min(t.Place, cmp.Or(firstPlace[t.WaitingFor], t.Place))
		}
	}
	details := make([]string, len(tasks))
	for i, t := range tasks {
		if t.Place == 0 || t.Place == firstPlace[t.WaitingFor] {
			details[i] = plainDetail(t, now)
		}
	}
	return details
}

// plainDetail is detail with no codes in it, and with the last line of a command that runs or has failed.
func plainDetail(t *exec.Task, now time.Time) string {
	var code task.Code
	if t.Result != nil && t.Result.Error != nil {
		code = t.Result.Error.Code
	}
	switch {
	case code == task.CodeExitStatus || code == task.CodeSignaled:
		return withLine(detail(t), lastOf(previewLines(t.Result.Output)))
	case t.Stop != nil:
		return plainStop(t.Stop)
	case code != "":
		return plainCode(code)
	case t.Status == task.Running && t.WaitingFor == "" && doing(t) == "":
		return withLine(detail(t), t.LastLine())
	case t.Held:
		return "on hold"
	case !t.StartTime().IsZero():
		return "starts " + clockTime(t.StartTime(), now)
	}
	return detail(t)
}

func withLine(words, line string) string {
	line = strings.Join(strings.Fields(line), " ")
	if words == "" || line == "" {
		return words + line
	}
	return words + ": " + line
}

func lastOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return lines[len(lines)-1]
}

// clockTime leaves out the date of a time within the next day.
func clockTime(t, now time.Time) string {
	if t.Sub(now) < 24*time.Hour {
		return t.In(now.Location()).Format("at 15:04")
	}
	return t.In(now.Location()).Format("2006-01-02 15:04")
}

func plainStop(stop *task.Cause) string {
	switch {
	case stop.Reason != "":
		return stop.Reason
	case stop.Origin == task.OriginDeadline:
		return "timed out"
	case stop.Origin == task.OriginProcess:
		return "interrupted"
	case stop.Origin == task.OriginSession && stop.RequestedBy == task.BySystem:
		return "its bound process ended"
	}
	switch stop.RequestedBy {
	case task.ByUser:
		return "by you"
	case task.ByMCP:
		return "by an agent"
	case task.BySystem:
		return "automatically"
	}
	return "by " + strings.Replace(string(stop.RequestedBy), ":", " ", 1)
}

func plainCode(code task.Code) string {
	switch code {
	case task.CodeStartFailed:
		return "could not start"
	case task.CodeWorkerLost:
		return "supervisor died"
	case task.CodeQueueTimeout:
		return "queued too long"
	case task.CodeWorkerCancelled:
		return "by itself"
	}
	return strings.ReplaceAll(string(code), "_", " ")
}
