package proc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

const hiddenWarning = "some processes cannot be seen from here (hidepid, or a sandbox), so one of the task's may still be running"

// DoubtMembers is a warning if an empty Members does not prove that all is gone, or else "".
func (t *Tree) DoubtMembers() string {
	if followsChildren() || !tableHides() {
		return ""
	}
	if _, hasChildren := peekChild(); !hasChildren {
		return ""
	}
	return hiddenWarning
}

// DoubtKill is a warning if something may have outlived Kill, or else "".
func (t *Tree) DoubtKill(here task.Space) string {
	if left := t.Search(here); len(left) > 0 {
		return "some of its processes belong to another user, and could not be stopped: " + listPIDs(left)
	}
	if suspects := t.suspects(here); len(suspects) > 0 {
		return "processes that hide whose they are began while it ran, and were left alive: " + listPIDs(suspects)
	}
	if tableHides() {
		return hiddenWarning
	}
	return ""
}

// suspects lists what looks like a daemon of the tree's, and cannot be shown to be one: it is
// younger than the supervisor, it is an orphan where the tree's orphans go, and its environment
// is unreadable, cleared, or overwritten by a title.
func (t *Tree) suspects(here task.Space) (suspects []task.Process) {
	adopters := t.adopters
	if len(adopters) == 0 && t.Run.Space.Is(here) { // then the likely ones
		adopters = []int{tablePID(1)}
		for _, row := range ancestors() {
			adopters = append(adopters, row.PID)
		}
	}
	for _, row := range processTable() {
		if row.dead || row.StartedBefore(t.Run.Supervisor) || !slices.Contains(adopters, row.parent) {
			continue
		}
		if parent, ok := lookup(row.parent); ok && parent.session == row.session {
			continue
		}
		if hidesOrigin(row.PID) && Signal(row.Process, unix.Signal(0)) == nil {
			suspects = append(suspects, row.Process)
		}
	}
	return suspects
}

// hidesOrigin takes an environment with a PATH or any mark in it for one that is as it was inherited.
func hidesOrigin(pid int) bool {
	intact := slices.ContainsFunc(environ(pid), func(setting string) bool {
		return strings.HasPrefix(setting, "PATH=") || strings.HasPrefix(setting, MarkPrefix)
	})
	row, ok := lookup(pid)
	return !intact && ok && !row.memoryless
}

func listPIDs(processes []task.Process) string {
	const most = 8
	var pids []string
	for _, p := range processes[:min(len(processes), most)] {
		pids = append(pids, strconv.Itoa(p.PID))
	}
	list := "pid " + strings.Join(pids, ", ")
	if len(processes) > most {
		list += fmt.Sprintf(" and %d more", len(processes)-most)
	}
	return list
}
