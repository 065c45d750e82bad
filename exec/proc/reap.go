package proc

import (
	"errors"
	"maps"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// Not every child of a supervisor is its task's. The helpers that it or its task started are
// below it too, and when one of them dies, so that it cannot keep its own orphans, they come
// here. Such strangers are neither signalled nor charged for.

// adopting is set before a supervisor starts anything.
var adopting bool

// known is what a supervisor must remember, because a process shows it only for a while.
var known = struct {
	sync.Mutex
	strangers map[int]bool          // children, whose pids are safe until they are reaped
	members   map[task.Process]bool // those that Members has listed, until they are long gone
}{strangers: map[int]bool{}, members: map[task.Process]bool{}}

// rememberMembers is called with known locked. A tree that is watched for months would fill the
// map, so now and then those that have left the table are dropped.
func rememberMembers(members []task.Process) {
	const slack = 1000
	if len(known.members) > 2*len(members)+slack {
		maps.DeleteFunc(known.members, func(p task.Process, _ bool) bool {
			row, listed := describe(p.PID)
			return !listed || !row.Is(p)
		})
	}
	for _, p := range members {
		known.members[p] = true
	}
}

// Reap collects every child that has ended, adds what the tree's own used to resources, and
// returns the exit of the one with the given pid, if it is among them.
func (t *Tree) Reap(pid int, resources *task.Resources) (exit task.Exit, found bool) {
	t.ReapEach(pid, resources, func(child int, childExit task.Exit) {
		if child == pid {
			exit = childExit
			found = true
		}
	})
	return exit, found
}

// ReapEach is Reap that tells ended of every child.
func (t *Tree) ReapEach(pid int, resources *task.Resources, ended func(child int, exit task.Exit)) {
	known.Lock()
	defer known.Unlock()
	for {
		next, _ := peekChild()
		if next == 0 {
			return
		}
		ownOrphan := hasSubreaper && next != pid && !t.isStranger(tablePID(next))
		delete(known.strangers, tablePID(next))
		var status unix.WaitStatus
		var usage unix.Rusage
		child, err := unix.Wait4(next, &status, unix.WNOHANG, &usage)
		if errors.Is(err, unix.EINTR) || child <= 0 && next > 0 && errors.Is(err, unix.ECHILD) {
			continue
		}
		if child <= 0 {
			return
		}
		if child == pid || ownOrphan {
			charge(resources, &usage)
		}
		ended(child, exitOf(status))
	}
}

// HasChildren reports whether this process may have a child, dead or alive.
func HasChildren() bool {
	_, has := peekChild()
	return has
}

// ForgetEnded keeps what a supervisor remembers from growing with each attempt. Call it after Reap.
func ForgetEnded() {
	known.Lock()
	defer known.Unlock()
	maps.DeleteFunc(known.members, func(p task.Process, _ bool) bool { return !Alive(p) })
}

func charge(resources *task.Resources, usage *unix.Rusage) {
	microseconds := int64(resources.CPUSeconds*1e6+0.5) + (usage.Utime.Nano()+usage.Stime.Nano())/1e3
	resources.CPUSeconds = float64(microseconds) / 1e6
	resources.PeakMemoryBytes = max(resources.PeakMemoryBytes, usage.Maxrss*maxRSSUnit)
}

func exitOf(status unix.WaitStatus) task.Exit {
	if status.Signaled() {
		return task.Exit{Signal: int(status.Signal()), SignalName: SignalName(status.Signal())}
	}
	return task.Exited(status.ExitStatus())
}

// isStranger judges a child that has ended. If it was a stranger, the orphans that it has just
// left here are noted as strangers too, while their marks can still be read.
func (t *Tree) isStranger(pid int) bool {
	zombie, _ := lookup(pid)                                              // one that is hidden is no helper
	helper := t.looksLikeHelper(zombie) && !known.members[zombie.Process] // a zombie has no environment
	if !helper && !known.strangers[pid] {
		return false
	}
	for _, child := range childPIDs(tablePID(os.Getpid())) {
		if known.strangers[child] {
			continue
		}
		row, _ := describe(child) // a hidden zombie has no session
		whose := t.ownership(child)
		if whose == anothers || whose == unmarked && row.session != 0 && row.session == zombie.session {
			known.strangers[child] = true
		}
	}
	return true
}

// ownChildren lists this process's children, less the strangers.
func (t *Tree) ownChildren() (own []info) {
	children := childrenOf(tablePID(os.Getpid()))
	for _, row := range children {
		if row.dead {
			t.isStranger(row.PID) // it is not reaped yet, but its orphans are here
		}
	}
	for _, row := range children {
		if !known.strangers[row.PID] {
			own = append(own, row)
		}
	}
	return own
}

// Enclosing returns the nearest ancestor of this process that is a helper of the same root, or
// belongs to another of its tasks. Orphans that this process left could fall to a supervisor there.
func (t *Tree) Enclosing() (ancestor task.Process, found bool) {
	if !adopting {
		return task.Process{}, false
	}
	for _, row := range ancestors() {
		if t.ownership(row.PID) == anothers {
			return row.Process, true
		}
	}
	return task.Process{}, false
}
