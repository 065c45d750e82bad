package proc

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// info is a row of the process table.
type info struct {
	task.Process
	name                   string
	parent, group, session int
	dead, stopped, loading bool
	memoryless             bool // it is exiting, or a thread of the kernel
	cpuTicks               int  // on Linux: its own time, and that of the children it has waited for
}

// describe is lookup that also knows of a living process which the table hides. The start
// time of such a process is 0.
func describe(pid int) (info, bool) {
	row, ok := lookup(pid)
	if ok || pid <= 0 || !stillRuns(pid) {
		return row, ok
	}
	row.PID = pid
	row.group, _ = unix.Getpgid(pid)  // -1 is nobody's group
	row.session, _ = unix.Getsid(pid) // nor session
	return row, true
}

func rowsOf(pids []int, read func(pid int) (info, bool)) (rows []info) {
	for _, pid := range pids {
		if row, ok := read(pid); ok {
			rows = append(rows, row)
		}
	}
	return rows
}

func childrenOf(pid int) []info { return rowsOf(childPIDs(pid), describe) }

// ErrGone means that a process has ended, or that its pid is now another's.
var ErrGone = errors.New("no such process")

var (
	errUnconfirmed = errors.New("the process is not seen to be the one meant")
	errHidden      = errors.New("the process cannot be identified from here")
)

// Identify pins down the process that has a pid now. It may be a zombie.
func Identify(pid int) (task.Process, error) {
	row, ok := describe(tablePID(pid))
	if !ok {
		return task.Process{}, ErrGone
	}
	return row.Process, nil
}

// Alive reports whether that very process is still there, or may be: one that is hidden, or was,
// is known only by its pid.
func Alive(p task.Process) bool {
	row, ok := describe(p.PID)
	return ok && !row.dead && (row.Is(p) || row.Start == 0 || p.Start == 0)
}

// confirmed is Alive, with no benefit of the doubt.
func confirmed(p task.Process) bool {
	row, ok := lookup(p.PID)
	return ok && !row.dead && row.Is(p)
}

// AwaitExit reports true when the process has ended, or false when ctx has.
func AwaitExit(ctx context.Context, p task.Process) bool {
	awaitExit(ctx, p)
	for Alive(p) { // only where the system cannot notify
		select {
		case <-ctx.Done():
			return false
		case <-time.After(time.Second):
		}
	}
	return true
}

// Locate finds a bound process in this process's table, which it may have left. It
// reports false if that cannot be known from here.
func Locate(bind task.Binding) (p task.Process, visible bool) {
	switch here := Here(); {
	case here.Is(bind.Space):
		return bind.Process, true
	case here.OtherBoot(bind.Space):
		return task.Process{}, true
	case !here.CanManage(bind.Space):
		return task.Process{}, false
	}
	// It has another pid out here, but the same start time. So may others of its namespace.
	visible = bind.Start != 0 && !tableHides()
	for _, row := range processTable() {
		if !row.StartedWith(bind.Process) || row.dead {
			continue
		}
		switch namespaceOf(row.PID) {
		case bind.Space.Namespace:
			if hasInnerPID(row.PID, bind.PID) {
				return row.Process, true
			}
		case 0:
			visible = false
		}
	}
	return task.Process{}, visible
}
