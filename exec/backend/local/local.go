// Package local runs a command on this machine, as the supervisor's own child.
package local

import (
	"golang.org/x/sys/unix"

	"tasks/exec/backend"
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Backend is this machine.
type Backend struct{}

// CheckCaller refuses nobody.
func (Backend) CheckCaller(string) error { return nil }

// CheckSpec refuses nothing.
func (Backend) CheckSpec(*task.Spec) error { return nil }

// CheckCommand looks for the program.
func (Backend) CheckCommand(record *task.Record, env []string) error {
	_, err := proc.Find(string(record.Command[0]), string(record.Cwd), env)
	return err
}

// NewDriver implements backend.Backend.
func (Backend) NewDriver(s backend.Supervisor) backend.Driver {
	if s.Record().Memory != 0 {
		return &limitedDriver{Driver: driver{s}, supervisor: s}
	}
	return driver{s}
}

// Recover kills the task's processes.
func (Backend) Recover(remains backend.Remains) (warning string, err error) {
	return "", remains.KillTree()
}

type driver struct{ backend.Supervisor }

func (driver) Launch(c proc.Command) (int, error) { return proc.Start(c) }

func (driver) FilterStdout(data []byte) []byte { return data }

func (driver) AwaitStart() {}

func (driver) Judge(end task.Ending) task.Ending { return end }

// Signal goes to the command's process group, as a terminal's would. Pausing and
// continuing reach every process.
func (d driver) Signal(sig unix.Signal) {
	tree := d.Tree()
	broadcast := func() {
		proc.Broadcast(tree.Members(), sig)
		proc.Broadcast(tree.Members(), sig) // those forked meanwhile
	}
	switch sig {
	case unix.SIGSTOP: // no process of the task may be paused while it holds the root's lock
		d.WhenLocked(broadcast)
	case unix.SIGCONT:
		broadcast()
		d.WhenLocked(broadcast) // after any pause that still waits
	default:
		proc.Broadcast(proc.InGroup(tree.Members(), d.Record().Run.Process), sig)
	}
	d.Update(func(record *task.Record, _ task.Moment) { backend.RecordSignal(record, sig) })
}
