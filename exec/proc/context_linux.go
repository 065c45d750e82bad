package proc

import (
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

var resources = []resource{
	{"as", unix.RLIMIT_AS}, {"core", unix.RLIMIT_CORE}, {"cpu", unix.RLIMIT_CPU}, {"data", unix.RLIMIT_DATA},
	{"fsize", unix.RLIMIT_FSIZE}, {"locks", unix.RLIMIT_LOCKS}, {"memlock", unix.RLIMIT_MEMLOCK},
	{"msgqueue", unix.RLIMIT_MSGQUEUE}, {"nice", unix.RLIMIT_NICE}, {"nofile", unix.RLIMIT_NOFILE},
	{"nproc", unix.RLIMIT_NPROC}, {"rss", unix.RLIMIT_RSS}, {"rtprio", unix.RLIMIT_RTPRIO},
	{"rttime", unix.RLIMIT_RTTIME}, {"sigpending", unix.RLIMIT_SIGPENDING}, {"stack", unix.RLIMIT_STACK},
}

var ownStatus = sync.OnceValue(func() string { return string(readProc("/proc/self/status")) })

// statusField reads a line of /proc/self/status, or is empty.
func statusField(name string) string { return fieldOf(ownStatus(), name) }

// fieldOf reads a line of a status file, other than the first.
func fieldOf(status, name string) string {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// readSettings returns what of a context does not confine: the part that a stand-in can
// apply, less the resource limits, and a text that stands for the others.
func readSettings() (limits task.Limits, others string) {
	if priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0); err == nil {
		limits.Nice = 20 - priority // the system call's own scale
	}
	limits.CPUs = statusField("Cpus_allowed_list")
	limits.NoNewPrivs = statusField("NoNewPrivs") == "1"

	// Where one of these two calls fails, it does so for every process of the context.
	const ioPriorityOfProcess = 1
	ioPriority, _, _ := unix.RawSyscall(unix.SYS_IOPRIO_GET, ioPriorityOfProcess, 0, 0)
	policy, _, _ := unix.RawSyscall(unix.SYS_SCHED_GETSCHEDULER, 0, 0, 0)
	parts := []string{string(readProc("/proc/self/cgroup")), fmt.Sprint(ioPriority, policy)}
	for _, name := range []string{"Uid", "Gid", "Groups", "CapEff", "CapBnd", "CapAmb"} {
		parts = append(parts, statusField(name))
	}
	return limits, strings.Join(parts, "\n")
}

// applySettings gives this thread what it may have of the limits. The machine may have
// other CPUs by now, so a failure leaves things as they are.
func applySettings(limits task.Limits) {
	if limits.NoNewPrivs {
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	}
	var cpus unix.CPUSet
	const most = int(unsafe.Sizeof(cpus)) * 8
	for span := range strings.SplitSeq(limits.CPUs, ",") {
		var first, last int
		n, _ := fmt.Sscanf(span, "%d-%d", &first, &last) // a single CPU has no last
		for cpu := first; n > 0 && cpu <= max(first, last) && cpu < most; cpu++ {
			cpus.Set(cpu)
		}
	}
	_ = unix.SchedSetaffinity(0, &cpus)
}
