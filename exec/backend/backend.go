// Package backend is the interface between a task and the place where its command runs.
// Its implementations lie below it, and package registry lists them.
//
// Wherever the command runs, the supervisor has one child whose streams are the command's,
// and which exits when the command does. On this machine that is the command itself.
package backend

import (
	"cmp"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Backend is a place where commands run.
type Backend interface {
	// CheckCaller refuses an invocation that must not use the root from where it is.
	CheckCaller(root string) error
	// CheckSpec refuses options that cannot work there.
	CheckSpec(spec *task.Spec) error
	// CheckCommand reports what this machine lacks for a task to start with that environment.
	CheckCommand(record *task.Record, env []string) error
	// NewDriver returns what runs one task's commands, one after another.
	NewDriver(s Supervisor) Driver
	// Recover ends all that is left of a task whose supervisor has gone. After an error the
	// task keeps its slot, and the next invocation tries again. A warning goes in its result.
	Recover(remains Remains) (warning string, err error)
}

// Driver runs a command for a supervisor, which calls Launch, AwaitStart, Stop and Judge in
// that order, and Signal in between. Only FilterStdout is called from another goroutine.
type Driver interface {
	// Launch starts the child.
	Launch(c proc.Command) (pid int, err error)
	// FilterStdout takes from the child's stdout what is not the command's.
	FilterStdout(data []byte) []byte
	// AwaitStart returns once the command runs, the child has ended, or a stop has come.
	AwaitStart()
	// Signal passes on a caller's signal.
	Signal(sig unix.Signal)
	// Stop returns once the child has ended, and nothing is left that should not be. It is
	// called when the child has exited, a stop has been requested, or the supervisor gives it up.
	Stop() Cleanup
	// Judge corrects an ending that was told from the child alone. All output has been read.
	Judge(end task.Ending) task.Ending
}

// Supervisor is what a Driver may ask of the process that it works for.
type Supervisor interface {
	// Record is the task as the supervisor knows it. A driver changes it only through Update.
	Record() *task.Record
	// Update alters the record at once, and stores that when it can. alter runs again on each
	// copy of the record until then, from any goroutine, so it must do nothing else.
	Update(alter func(*task.Record, task.Moment))
	// WhenLocked has act called once, from any goroutine, while no other process holds the
	// root's lock. Calls take effect in order.
	WhenLocked(act func())
	// Await handles the next event, or returns at the earliest of the times that is not 0.
	Await(times ...task.Uptime)
	// Wake ends an Await. Any goroutine may call it.
	Wake()
	// ChildExited reaps what has ended, and reports whether the child has.
	ChildExited() bool
	// Tree is the task's processes on this machine.
	Tree() *proc.Tree
	// RootPath is the state root.
	RootPath() string
}

// Cleanup is what Driver.Stop found.
type Cleanup struct {
	Leftovers int  // processes that were killed after the command had exited by itself
	Survivors bool // processes of the task were left alive
	Warning   string
}

// Remains is what a lost task may have left behind.
type Remains struct {
	Record *task.Record
	// Tree is its processes on this machine, or nil if their sandbox took them along.
	Tree *proc.Tree
	// Env returns the environment that it ran with.
	Env func() []string
}

// ErrStillAlive means that something of a lost task could not be ended yet.
var ErrStillAlive = errors.New("its processes were killed, but have not ended yet")

const (
	// KillTimeout is how long a caller waits for killed processes to go.
	KillTimeout = 2 * time.Second
	// SweepInterval paces the search for survivors during a stop, in case the last to die
	// is not the supervisor's own child.
	SweepInterval = units.Duration(200 * time.Millisecond)
)

// KillTree kills what is left on this machine.
func (r Remains) KillTree() error {
	if r.Tree != nil && !r.Tree.Kill(proc.Here(), KillTimeout) {
		return ErrStillAlive
	}
	return nil
}

// StopSignal is what asks a task's processes to end.
func StopSignal(record *task.Record) unix.Signal {
	return cmp.Or(unix.Signal(record.StopSignal), unix.SIGTERM)
}

// Pauses reports whether a signal pauses a process or lets it continue.
func Pauses(sig unix.Signal) bool { return sig == unix.SIGSTOP || sig == unix.SIGCONT }

// RecordSignal stores that a caller's signal was passed on.
func RecordSignal(record *task.Record, sig unix.Signal) {
	record.Run.Signals++
	if Pauses(sig) {
		record.Run.Paused = sig == unix.SIGSTOP
	}
}
