package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/crash"
	"tasks/taskfs/task"
)

const lastSignal = 64

// readProc reads a file of /proc. One that cannot be read is empty: its process has
// gone, or is not this user's to know.
func readProc(path string) []byte { return readProcWith(path, make([]byte, 2048)) }

func readProcWith(path string, buf []byte) []byte {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var data []byte
	for {
		n, _ := unix.Read(fd, buf)
		if n <= 0 {
			return data
		}
		data = append(data, buf[:n]...)
	}
}

// readProcStart is readProc for no more than the first n bytes.
func readProcStart(path string, n int) []byte {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	buf := make([]byte, n)
	n, _ = unix.Read(fd, buf)
	return buf[:max(n, 0)]
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// Here is the space that this process lives in.
var Here = sync.OnceValue(func() task.Space {
	id, masked := bootID()
	space := task.Space{Boot: crash.Boot(id)}
	space.BootMasked = masked && space.Boot == id // a test's id stands for the kernel's
	var stat unix.Stat_t
	if unix.Stat("/proc/self/ns/pid", &stat) != nil {
		stat.Ino = task.HostNamespace // a kernel without namespaces
	}
	space.Namespace = stat.Ino
	if space.Sandboxed() {
		first, _ := lookup(tablePID(1)) // if it is hidden, the age stays unknown
		space.Born = first.Start
	}
	return space
})

// tableIsOuter reports whether /proc belongs to an enclosing pid namespace, as it does
// in a sandbox that mounts none of its own. A task.Process always holds /proc's number.
var tableIsOuter = sync.OnceValue(func() bool {
	self, err := os.Readlink("/proc/self")
	return err == nil && self != strconv.Itoa(os.Getpid())
})

// tablePID turns a pid that system calls use into /proc's number for it.
func tablePID(pid int) int {
	if !tableIsOuter() {
		return pid
	}
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0
	}
	defer unix.Close(fd)
	_, rest, _ := strings.Cut(string(readProc("/proc/self/fdinfo/"+strconv.Itoa(fd))), "\nPid:")
	_, _ = fmt.Sscan(rest, &pid) // without that line the pid stays as it is
	return pid
}

// lookup reads /proc/PID/stat, whose fields proc_pid_stat(5) numbers from 1.
func lookup(pid int) (info, bool) {
	stat := readProc(procPath(pid, "stat"))
	// The name, field 2, may itself hold spaces and parentheses.
	nameEnd := bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[nameEnd+1:]))
	if len(fields) < 25 {
		return info{}, false
	}
	field := func(n int) int {
		value, _ := strconv.Atoi(fields[n-3]) // the kernel writes only numbers there
		return value
	}
	state, threads := fields[0], field(20)
	return info{
		Process: task.Process{PID: pid, Start: unshiftStart(uint64(field(22)))},
		name:    string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd]),
		parent:  field(4), group: field(5), session: field(6),
		// A process whose first thread has ended shows as a zombie while the others run.
		dead:    state == "X" || state == "Z" && threads <= 1,
		stopped: state == "T" || state == "t",
		// It has memory, but the end of its code, which exec sets last, is not known yet.
		loading:    field(23) != 0 && field(27) == 0,
		memoryless: field(23) == 0,
		cpuTicks:   field(14) + field(15) + field(16) + field(17),
	}, true
}

func dirNames(path string) []string {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // it fails only as the process goes
	return names
}

func parsePIDs(words []string) (pids []int) {
	for _, word := range words {
		if pid, err := strconv.Atoi(word); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func processTable() []info { return rowsOf(parsePIDs(dirNames("/proc")), lookup) }

var listsChildren = sync.OnceValue(func() bool { return unix.Access("/proc/thread-self/children", unix.R_OK) == nil })

func childPIDs(pid int) (pids []int) {
	for _, thread := range dirNames(procPath(pid, "task")) {
		pids = append(pids, parsePIDs(strings.Fields(string(readProc(procPath(pid, "task/"+thread+"/children")))))...)
	}
	return pids
}

// Environ is the environment that a process was started with. In the middle of an exec it has
// none, and a file opened before reads as ended. So it is read in one call, and again if empty.
func Environ(pid int) []string {
	buf := make([]byte, 64<<10)
	data := readProcWith(procPath(pid, "environ"), buf)
	for tries, loading := 0, true; len(data) == 0 && loading && tries < execTimeout; tries++ {
		row, found := lookup(pid)
		if !found || row.memoryless { // a zombie, or a thread of the kernel
			break
		}
		loading = row.loading
		if loading {
			time.Sleep(time.Millisecond)
		}
		data = readProcWith(procPath(pid, "environ"), buf)
	}
	return strings.Split(string(data), "\x00")
}

// execTimeout is how many milliseconds an exec is waited for.
const execTimeout = 1000

// signalIfAlive holds the process by a descriptor while it checks and signals, so the
// pid cannot change hands in between.
func signalIfAlive(p task.Process, sig unix.Signal) error {
	fd, err := unix.Open(procPath(p.PID, ""), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return errUnconfirmed
	}
	defer unix.Close(fd)
	if !confirmed(p) {
		return errUnconfirmed
	}
	err = unix.PidfdSendSignal(fd, sig, nil, 0)
	if err != nil && !errors.Is(err, unix.ESRCH) && !tableIsOuter() { // an old kernel, or a seccomp filter
		err = unix.Kill(p.PID, sig)
	}
	return err
}

// holdsLock also finds a lock that was inherited. A file that cannot be inspected matches none.
func holdsLock(pid int, path string) bool {
	locked, _ := os.Stat(path)
	for _, fd := range dirNames(procPath(pid, "fd")) {
		if open, _ := os.Stat(procPath(pid, "fd/"+fd)); os.SameFile(open, locked) && bytes.Contains(readProc(procPath(pid, "fdinfo/"+fd)), []byte(" WRITE ")) {
			return true
		}
	}
	return false
}

// namespaceOf is 0 for a process that may not be inspected.
func namespaceOf(pid int) uint64 {
	var stat unix.Stat_t
	_ = unix.Stat(procPath(pid, "ns/pid"), &stat)
	return stat.Ino
}

// hasInnerPID reports whether a process has that pid in any of its namespaces.
func hasInnerPID(pid, inner int) bool {
	status := string(readProc(procPath(pid, "status")))
	pids := parsePIDs(strings.Fields(fieldOf(status, "NSpid")))
	return slices.Contains(pids, inner) || status != "" && len(pids) == 0 // not every kernel says
}
