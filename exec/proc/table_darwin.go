package proc

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

const (
	lastSignal = 31

	// Values of p_stat, from <sys/proc.h>.
	stateStopped = 4
	stateZombie  = 5
)

// Here is the space that this process lives in. macOS has one a boot.
var Here = sync.OnceValue(func() task.Space {
	boot, _ := unix.Sysctl("kern.bootsessionuuid") // a sandbox refuses it, and then the boot is unknown
	return task.Space{Boot: boot, Namespace: task.HostNamespace}
})

func tablePID(pid int) int { return pid }

func rowOf(p *unix.KinfoProc) info {
	session, _ := unix.Getsid(int(p.Proc.P_pid)) // -1 is nobody's session
	return info{
		Process: task.Process{PID: int(p.Proc.P_pid), Start: uint64(p.Proc.P_starttime.Nano() / 1000)},
		parent:  int(p.Eproc.Ppid), group: int(p.Eproc.Pgid), session: session,
		dead: p.Proc.P_stat == stateZombie, stopped: p.Proc.P_stat == stateStopped,
	}
}

func lookup(pid int) (info, bool) {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return info{}, false
	}
	return rowOf(p), true
}

// listProcesses is empty if a sandbox refuses the list.
func listProcesses(name string, args ...int) (rows []info) {
	all, err := unix.SysctlKinfoProcSlice(name, args...)
	if err != nil {
		return nil
	}
	for i := range all {
		rows = append(rows, rowOf(&all[i]))
	}
	return rows
}

func processTable() []info { return listProcesses("kern.proc.all") }

func processGroup(leader int) []info { return listProcesses("kern.proc.pgrp", leader) }

// tableHides reports whether a sandbox refuses processTable, which would list this process at least.
var tableHides = sync.OnceValue(func() bool { return len(processTable()) == 0 })

func listsChildren() bool { return false }

func childPIDs(int) []int { return nil }

// stillRuns asks about a process that lookup is refused. A zombie has no session here.
func stillRuns(pid int) bool {
	_, err := unix.Getsid(pid)
	return !errors.Is(err, unix.ESRCH)
}

// signalDescendant signals a process whose start time is unknown, if this one leads its session.
func signalDescendant(pid int, sig unix.Signal) error {
	if session, err := unix.Getsid(pid); err != nil || session != os.Getpid() {
		return errHidden
	}
	return unix.Kill(pid, sig)
}

func environ(pid int) []string { return Environ(pid) }

// Environ is the environment that a process was started with, if the system shows it.
func Environ(pid int) []string {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil {
		return nil
	}
	return parseProcArgs(raw)
}

func sessionTag(int) string { return "" }

func signalIfAlive(p task.Process, sig unix.Signal) error {
	if !confirmed(p) {
		return errUnconfirmed
	}
	return unix.Kill(p.PID, sig)
}

func holdsLock(int, string) bool { return false }

func namespaceOf(int) uint64 { return task.HostNamespace }

func hasInnerPID(pid, inner int) bool { return pid == inner }
