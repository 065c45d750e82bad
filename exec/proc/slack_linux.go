package proc

import (
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// While a Go program works, its runtime's monitor thread wakes every 20 µs, and moves the program
// to another thread if it is in a system call. That is a quarter of what a short task costs its
// supervisor. Only a thread's timer slack slows the monitor, and only inheritance can set that. So
// a relaxed helper is forked with more slack, and forks its own children with the slack it was spared.

// relaxedSlack is how late a relaxed helper's timers may be. A goroutine that blocks in a system
// call holds up the others for twice as long at most.
const relaxedSlack = 3 * time.Millisecond

// envSlack tells a relaxed helper the slack, in nanoseconds, that it would have inherited.
const envSlack = "TASKS_TIMER_SLACK"

var inheritedSlack = sync.OnceValue(func() time.Duration {
	if nanoseconds, err := strconv.Atoi(os.Getenv(envSlack)); err == nil {
		return time.Duration(nanoseconds)
	}
	return threadSlack()
})

// relaxedEnv is what a relaxed helper needs in its environment.
func relaxedEnv() []string { return []string{envSlack + "=" + strconv.Itoa(int(inheritedSlack()))} }

// passOnSlack gives this thread, which must be locked, the slack that its next child is to have.
func passOnSlack(relaxed bool) (restore func()) {
	own, wanted := threadSlack(), inheritedSlack()
	if relaxed {
		wanted = max(wanted, relaxedSlack)
	}
	setThreadSlack(wanted)
	return func() { setThreadSlack(own) }
}

// A real-time thread has no slack, and a sandbox may refuse these calls. Neither has anything to pass on.

func threadSlack() time.Duration {
	nanoseconds, _ := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
	return time.Duration(nanoseconds)
}

func setThreadSlack(slack time.Duration) {
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0)
}
