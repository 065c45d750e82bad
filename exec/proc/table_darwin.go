package proc

import (
	"strings"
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
	session, _ := unix.Getsid(int(p.Proc.P_pid))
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

func processTable() (rows []info) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		rows = append(rows, rowOf(&all[i]))
	}
	return rows
}

func listsChildren() bool { return false }

func childrenOf(int) []info { return nil }

// environ includes the arguments, which come first in the same buffer.
func environ(pid int) []string {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(raw), "\x00")
}

func sessionTag(int) string { return "" }

func signalIfAlive(p task.Process, sig unix.Signal) error {
	if !Alive(p) {
		return ErrGone
	}
	return unix.Kill(p.PID, sig)
}

func holdsLock(int, string) bool { return false }

func namespaceOf(int) uint64 { return task.HostNamespace }
