package model

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"tasks/tools/e2e/harness"
)

const (
	// briefFreeze outlasts the tasks' deadlines, but nobody's patience with the lock.
	briefFreeze = 60 * time.Millisecond
	// stride is how long a caller runs between two looks at whether it has the lock.
	stride = 100 * time.Microsecond
)

// freezes says whether a command may have met a holder of the lock that stayed stopped for long.
type freezes struct{ begun, ended int }

// freeze submits a task, and stops the caller for a while as it holds the root's lock.
func (c client) freeze(*job) {
	lasts := briefFreeze
	if c.oneIn(4) {
		lasts = *longestFreeze
	}
	j := c.invent(pick(c, owners()...), pick(c, c.cast.all()...))
	_, args := j.request()
	if lasts > briefFreeze {
		c.longFreezes.begun++
		defer func() { c.longFreezes.ended++ }()
	}
	a := c.invoke(invocation{from: j.from, owner: j.owner, codes: []int{0}, args: args, meddle: func(ctx context.Context, caller *os.Process) {
		if c.stopUnderLock(ctx, caller) {
			c.total.freezes.Add(1)
			time.Sleep(lasts)
		}
		_ = caller.Signal(syscall.SIGCONT) // it may have exited
	}})
	c.seeAdmission(j, a)
}

// stopUnderLock lets a process run in short strides until it is stopped with the lock, or has exited.
func (m *model) stopUnderLock(ctx context.Context, caller *os.Process) bool {
	for ctx.Err() == nil && caller.Signal(syscall.SIGSTOP) == nil {
		var now string
		harness.Eventually(func() bool {
			now = state(caller.Pid)
			return now == "T" || now == "Z" || now == ""
		})
		if now != "T" {
			return false
		}
		if holdsLock(caller.Pid, filepath.Join(m.world.Root, "lock")) {
			return true
		}
		_ = caller.Signal(syscall.SIGCONT) // if it has exited, the next signal fails too
		time.Sleep(stride)
	}
	return false
}

// state is the letter in /proc/PID/stat, or empty once the process has gone.
func state(pid int) string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ""
	}
	_, rest, _ := strings.Cut(string(stat), ") ")
	letter, _, _ := strings.Cut(rest, " ")
	return letter
}

// holdsLock is false too if the process cannot be inspected.
func holdsLock(pid int, path string) bool {
	lock, err := os.Stat(path)
	must(err)
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	must(err)
	for _, descriptor := range descriptors {
		if file, err := os.Stat(descriptor); err != nil || !os.SameFile(file, lock) {
			continue
		}
		info, err := os.ReadFile(strings.Replace(descriptor, "/fd/", "/fdinfo/", 1))
		if err == nil && strings.Contains(string(info), "FLOCK") {
			return true
		}
	}
	return false
}
