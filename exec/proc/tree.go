package proc

import (
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// MarkPrefix starts the name of the variable that says whose a process is. The rest
// of the name is a root's tag, so that a task of one root may run another's.
const MarkPrefix = "TASKS_RUN_"

// Tree is all the processes that one run started.
type Tree struct {
	Mark string // NAME=VALUE, as the run's command was given it
	Run  task.Run

	adopters []int // the processes to which Search has seen the tree's orphans go
}

// ownership is what a process's environment says about it.
type ownership int

const (
	unmarked ownership = iota
	ours
	anothers // a supervisor or a process of another task of the same root
)

func (t *Tree) ownership(pid int) ownership {
	name := t.Mark[:strings.IndexByte(t.Mark, '=')+1]
	for _, setting := range environ(pid) {
		if setting == t.Mark {
			return ours
		} else if strings.HasPrefix(setting, name) {
			return anothers
		}
	}
	return unmarked
}

// isAnothers also knows a helper that is exiting, and has lost its mark with its memory.
func (t *Tree) isAnothers(row info) bool {
	whose := t.ownership(row.PID)
	if whose != unmarked || !t.looksLikeHelper(row) {
		return whose == anothers
	}
	now, exists := lookup(row.PID)
	return !exists || now.memoryless
}

// looksLikeHelper goes by a process's name and its session.
func (t *Tree) looksLikeHelper(row info) bool {
	return row.name == programName && row.session == row.PID && !row.Is(t.Run.Process)
}

// followsChildren reports whether every process of a tree can be reached from its supervisor.
func followsChildren() bool { return adopting && listsChildren() }

// Members lists the tree for its own supervisor, to which, as a subreaper, every
// orphan has come back.
func (t *Tree) Members() (members []task.Process) {
	if _, hasChildren := peekChild(); adopting && !hasChildren {
		return nil
	}
	known.Lock()
	defer known.Unlock()
	if followsChildren() {
		members = t.descend(t.ownChildren(), childrenOf)
	} else {
		t.Run.Supervisor, t.Run.Session = OwnSession() // whatever the record says
		members = t.search(t.Run.Space, t.wasMember)
	}
	rememberMembers(members)
	return members
}

// wasMember holds on to a process that shows no mark, when a stop has ended its parent, or
// when the command that led its session on a terminal has exited.
func (t *Tree) wasMember(row info) bool {
	if known.members[row.Process] {
		return true
	}
	if row.session != t.Run.PID || row.session <= 1 {
		return false
	}
	leader, reused := lookup(row.session)
	return !reused || leader.Is(t.Run.Process)
}

// descend returns the given processes and all below them, less what is another's.
func (t *Tree) descend(pending []info, children func(pid int) []info) (members []task.Process) {
	seen := map[int]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		row := pending[0]
		if seen[row.PID] || row.dead || t.isAnothers(row) {
			continue
		}
		seen[row.PID] = true
		members = append(members, row.Process)
		pending = append(pending, children(row.PID)...)
	}
	return members
}

// Search finds the tree in the whole process table, as seen from here. With the
// supervisor dead there is no common parent, so it goes by the mark, by the
// supervisor's session, and by descent from either.
func (t *Tree) Search(here task.Space) []task.Process {
	return t.search(here, func(info) bool { return false })
}

// visible is the process table and, where that hides some, what can be asked for by number.
func (t *Tree) visible(local bool) []info {
	table := processTable()
	if !local || t.Run.PID == 0 || !tableHides() {
		return table
	}
	return slices.Concat(table, rowsOf([]int{t.Run.Supervisor.PID, t.Run.PID}, describe), processGroup(t.Run.PID))
}

func (t *Tree) search(here task.Space, isMember func(info) bool) []task.Process {
	if here.OtherBoot(t.Run.Space) {
		return nil
	}
	// Recorded pids mean nothing in another namespace; the mark still does.
	local := t.Run.Space.Is(here)
	table := t.visible(local)
	children := map[int][]info{}
	var seeds []info
	sessions := map[int]bool{}
	for _, row := range table {
		children[row.parent] = append(children[row.parent], row)
		switch {
		case row.dead || row.Start != 0 && row.StartedBefore(t.Run.Supervisor):
		case local && isRecorded(row, t.Run.Supervisor):
			sessions[row.PID] = true
		case local && isRecorded(row, t.Run.Process), isMember(row), t.ownership(row.PID) == ours:
			seeds = append(seeds, row)
			if row.session == row.PID || local && row.session == t.Run.Supervisor.PID {
				sessions[row.session] = true
			}
		case local && row.session == t.Run.Supervisor.PID && t.Run.Session != "" && sessionTag(row.PID) == t.Run.Session:
			sessions[row.session] = true
		}
	}
	for _, row := range table {
		if local && isRecorded(row, t.Run.Supervisor) {
			seeds = append(seeds, children[row.PID]...)
		} else if row.session > 1 && sessions[row.session] {
			seeds = append(seeds, row)
		}
	}
	members := t.descend(seeds, func(pid int) []info { return children[pid] })
	t.noteAdopters(seeds, members)
	return withoutSelf(members)
}

// withoutSelf also leaves out the first process, which is never signalled.
func withoutSelf(processes []task.Process) []task.Process {
	self := tablePID(os.Getpid())
	return slices.DeleteFunc(processes, func(p task.Process) bool { return p.PID == self || p.PID <= 1 })
}

// isRecorded reports whether a row is of that process. A pid with no start time proves that
// only to the supervisor, which has just started the one and is the other.
func isRecorded(row info, p task.Process) bool {
	return row.Is(p) && (row.Start != 0 || row.session == os.Getpid())
}

func (t *Tree) noteAdopters(seeds []info, members []task.Process) {
	inTree := map[int]bool{}
	for _, p := range members {
		inTree[p.PID] = true
	}
	for _, row := range seeds {
		if inTree[row.PID] && !inTree[row.parent] && !slices.Contains(t.adopters, row.parent) {
			t.adopters = append(t.adopters, row.parent)
		}
	}
}

// Kill ends the tree from outside, and reports whether it was gone within timeout.
// What this user may not signal is beyond help, and is not waited for.
func (t *Tree) Kill(here task.Space, timeout time.Duration) bool {
	giveUp := time.Now().Add(timeout)
	var dying []task.Process
	// One search misses a process that is forked as the table is read, by a parent that then exits.
	for pause, emptySearches := time.Millisecond, 0; emptySearches < 2; {
		// A dying process loses its environment, and so its mark, before it closes its files.
		dying = slices.DeleteFunc(dying, func(p task.Process) bool { return !Alive(p) })
		for _, p := range t.Search(here) {
			if !slices.Contains(dying, p) {
				dying = append(dying, p)
			}
		}
		if Broadcast(dying, unix.SIGKILL) == 0 {
			emptySearches++
			continue
		}
		if time.Now().After(giveUp) {
			return false
		}
		time.Sleep(pause)
		pause, emptySearches = min(2*pause, 100*time.Millisecond), 0
	}
	return true
}

// InGroup keeps the processes that are in leader's process group.
func InGroup(processes []task.Process, leader task.Process) []task.Process {
	return slices.DeleteFunc(processes, func(p task.Process) bool {
		row, ok := describe(p.PID)
		return !ok || row.group != leader.PID && p.PID != leader.PID
	})
}

// OwnSession returns this process, and what tells its session from any later one
// with the same number.
var OwnSession = sync.OnceValues(func() (task.Process, string) {
	self, _ := Identify(os.Getpid())
	return self, sessionTag(self.PID)
})
