package proc

import (
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// resource is one of setrlimit's, under the name that records give it.
type resource struct {
	name   string
	number int
}

func fromSystem(limit uint64) uint64 {
	if limit >= unix.RLIM_INFINITY {
		return task.Unlimited
	}
	return limit
}

func currentLimit(resource int) unix.Rlimit {
	limit := unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
	_ = unix.Getrlimit(resource, &limit) // one that the kernel does not know is no limit
	return limit
}

func inheritedLimit(resource int) unix.Rlimit {
	if resource == unix.RLIMIT_NOFILE {
		return fileLimit.learn()
	}
	return currentLimit(resource)
}

// setLimit settles for the present hard limit if it may not raise that.
func setLimit(resource int, soft, hard uint64) {
	for _, ceiling := range []uint64{unix.RLIM_INFINITY, currentLimit(resource).Max} {
		if unix.Setrlimit(resource, &unix.Rlimit{Cur: min(soft, ceiling), Max: min(hard, ceiling)}) == nil {
			return
		}
	}
}

// fileLimit is the limit on open files that this process was given, and passes on.
var fileLimit inheritedFileLimit

// The Go runtime raises the soft limit on open files at start-up, puts it back in each
// child, and does not tell what it was. It also puts it back before an exec, even one that
// fails. That is how the value is learnt; from then on, putting it back is up to fork, or to a gate.
type inheritedFileLimit struct {
	mu                sync.Mutex
	known, wasCrowded bool
	inherited, raised unix.Rlimit
}

func (l *inheritedFileLimit) learn() unix.Rlimit {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known {
		l.known = true
		l.raised = currentLimit(unix.RLIMIT_NOFILE)
		_ = syscall.Exec("", nil, nil) // it is meant to fail
		l.inherited = currentLimit(unix.RLIMIT_NOFILE)
		setFileLimit(l.raised)
	}
	return l.inherited
}

// lower puts the inherited limit in force, until the function that it returns is called.
func (l *inheritedFileLimit) lower() (restore func()) {
	l.mu.Lock()
	if !l.known {
		return l.mu.Unlock
	}
	setFileLimit(l.inherited)
	return func() {
		setFileLimit(l.raised)
		l.mu.Unlock()
	}
}

// crowded reports whether so many files are open that lower could fail the fork, or another
// goroutine's open. It then stays so, since a descriptor that forks use may lie above the limit.
func (l *inheritedFileLimit) crowded() bool {
	const spare = 16
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inherited == l.raised {
		return false
	}
	for fd := max(l.inherited.Cur, spare) - spare; fd < l.inherited.Cur && !l.wasCrowded; fd++ {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		l.wasCrowded = err == nil
	}
	return l.wasCrowded
}

func setFileLimit(limit unix.Rlimit) {
	_ = unix.Setrlimit(unix.RLIMIT_NOFILE, &limit) // this process or its parent has had this value, so it is allowed
}

// DescriptorLimit is the soft limit on open files that this process was given, up to a million.
func DescriptorLimit() int { return int(min(fileLimit.learn().Cur, 1<<20)) }

// CPUTimeLeft is how much more CPU time this process may use before a limit ends it, as a
// share of that limit. It reports false if there is no limit.
func CPUTimeLeft() (share float64, limited bool) {
	limit := currentLimit(unix.RLIMIT_CPU).Cur
	var usage unix.Rusage
	if limit >= unix.RLIM_INFINITY || unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return 1, false
	}
	used := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	return 1 - used.Seconds()/float64(limit), true
}
