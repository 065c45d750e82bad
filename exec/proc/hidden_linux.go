package proc

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Mounted with hidepid, /proc leaves out other users' processes, and those of this user that
// are not dumpable, such as ssh-agent. Their parents still list them as children.

// tableHides reports whether processTable may leave out a process.
var tableHides = sync.OnceValue(func() bool {
	hides := false
	for line := range strings.Lines(string(readProc("/proc/self/mountinfo"))) {
		if fields := strings.Fields(line); len(fields) > 4 && fields[4] == "/proc" {
			hides = strings.Contains(fields[len(fields)-1], "hidepid=") // the last mount is on top
		}
	}
	if !hides || os.Geteuid() != 0 {
		return hides
	}
	_, seesInit := lookup(1)
	return !seesInit
})

func processGroup(int) []info { return nil }

// stillRuns asks the kernel about a process that /proc does not show.
func stillRuns(pid int) bool {
	if tableIsOuter() { // the number means another process to system calls
		return false
	}
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return !errors.Is(unix.Kill(pid, 0), unix.ESRCH)
	}
	defer unix.Close(fd)
	ended, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	return err != nil || ended == 0
}

// signalDescendant signals a process whose start time is unknown, if it lies below this one.
func signalDescendant(pid int, sig unix.Signal) error {
	if tableIsOuter() {
		return errHidden
	}
	if unix.Waitid(unix.P_PID, pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil {
		return unix.Kill(pid, sig) // a child keeps its pid until it is reaped
	}
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return errHidden
	}
	defer unix.Close(fd)
	if !isBelow(pid, os.Getpid()) {
		return errHidden
	}
	return unix.PidfdSendSignal(fd, sig, nil, 0)
}

func isBelow(pid, ancestor int) bool {
	return slices.ContainsFunc(childPIDs(ancestor), func(child int) bool { return child == pid || isBelow(pid, child) })
}
