package proc

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// info is a row of the process table.
type info struct {
	task.Process
	parent, group, session int
	dead, stopped, loading bool
}

// ErrGone means that a process has ended, or that its pid is now another's.
var ErrGone = errors.New("no such process")

// Identify pins down the process that has a pid now. It may be a zombie.
func Identify(pid int) (task.Process, error) {
	row, ok := lookup(tablePID(pid))
	if !ok {
		return task.Process{}, ErrGone
	}
	return row.Process, nil
}

// Alive reports whether that very process is still there.
func Alive(p task.Process) bool {
	row, ok := lookup(p.PID)
	return ok && row.Is(p) && !row.dead
}

// Signal sends sig to that very process.
func Signal(p task.Process, sig unix.Signal) error {
	if p.PID <= 1 {
		return ErrGone
	}
	return signalIfAlive(p, sig)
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

// ParseSignal reads TERM, sigterm or 15.
func ParseSignal(text string) (unix.Signal, error) {
	sig := unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(text)), "SIG"))
	if n, err := units.ParseInt(text, 1, lastSignal); err == nil {
		sig = unix.Signal(n)
	}
	if sig == 0 {
		return 0, fault.Invalidf("%s is not a signal", textutil.Quote(text)).Hintf("write a name such as HUP, STOP or CONT, or a number")
	}
	return sig, nil
}

// SignalName is SIGTERM for 15.
func SignalName(sig unix.Signal) string {
	if name := unix.SignalName(sig); name != "" {
		return name
	}
	return "SIG" + strconv.Itoa(int(sig))
}

// StoppedHolder returns the pid of a process that holds the flock on path and is
// stopped, or 0.
func StoppedHolder(path string) int {
	for _, row := range processTable() { // reading /proc/locks would hold up every flock on the machine
		if row.stopped && holdsLock(row.PID, path) {
			return row.PID
		}
	}
	return 0
}

// MarkedHolder returns the process that has mark in its environment and holds the
// exclusive flock on path, or the zero Process.
func MarkedHolder(path, mark string) task.Process {
	for _, row := range processTable() {
		if slices.Contains(environ(row.PID), mark) && holdsLock(row.PID, path) {
			return row.Process
		}
	}
	return task.Process{}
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
	// It has another pid out here, but the same start time.
	for _, row := range processTable() {
		if row.StartedWith(bind.Process) && namespaceOf(row.PID) == bind.Space.Namespace {
			return row.Process, true
		}
	}
	return task.Process{}, true
}
