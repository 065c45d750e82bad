package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Processes lists the living processes that this world started, where there is a /proc.
//
// A process may fork and exit while the table is searched. So while it finds none, it looks again,
// up to a bound, until two listings in a row have nothing new: one can miss a pid that has wrapped.
func (w *World) Processes() (processes []task.Process) {
	const mostListings = 20 // other tests may start processes without a pause
	seen := kernelThreads()
	unchanged := 0
	for range mostListings {
		unchanged++
		for _, pid := range listPIDs() {
			if seen[pid] {
				continue
			}
			seen[pid], unchanged = true, 0
			if p, ok := w.identify(pid); ok {
				processes = append(processes, p)
			}
		}
		if len(processes) > 0 || unchanged == 2 {
			break
		}
	}
	return processes
}

// kernelThreads are most of a quiet machine's table, and one read names them all.
func kernelThreads() map[int]bool {
	threads := map[int]bool{}
	// Where either file cannot be read, each thread is looked at like any process.
	if name, _ := os.ReadFile("/proc/2/comm"); string(name) != "kthreadd\n" {
		return threads
	}
	children, _ := os.ReadFile("/proc/2/task/2/children")
	for _, pid := range numbersAmong(strings.Fields(string(children))) {
		threads[pid] = true
	}
	return threads
}

func listPIDs() []int {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // the next listing has any that this one lacks
	return numbersAmong(names)
}

func numbersAmong(words []string) (numbers []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// identify reports false unless the process is alive and this world's.
func (w *World) identify(pid int) (task.Process, bool) {
	if !slices.Contains(proc.Environ(pid), w.mark()) {
		return task.Process{}, false
	}
	p, err := proc.Identify(pid)
	return p, err == nil && proc.Alive(p)
}

// Quiet reports whether no process is left. It dismisses any supervisor that stands by for
// another task, which spares a test the wait.
func (w *World) Quiet() bool {
	sockets, _ := os.ReadFile("/proc/net/unix") // without it, the supervisor leaves by itself
	prefix := engine.StandbyPrefix(taskfs.TagOf(w.Root))
	for word := range strings.FieldsSeq(string(sockets)) {
		if !strings.HasPrefix(word, prefix) {
			continue
		}
		if standby := ipc.CallStandby(word); standby != nil {
			standby.Close()
		}
	}
	return len(w.Processes()) == 0
}

// CommandLine has a NUL after each argument.
func CommandLine(p task.Process) string {
	args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.PID)) // one that has gone has none
	return string(args)
}

// Kill sends KILL to one of this world's processes, and refuses any other.
func (w *World) Kill(pid int) error {
	p, ok := w.identify(pid)
	if !ok {
		return fmt.Errorf("process %d is not one of this test's", pid)
	}
	return proc.Signal(p, syscall.SIGKILL)
}

// AwaitStopped reports whether every thread of a process comes to a stop. Without /proc it does not wait.
func AwaitStopped(pid int) bool {
	runs := func(path string) bool {
		stat, err := os.ReadFile(path)
		return err == nil && !strings.Contains(string(stat), ") T ")
	}
	return Eventually(func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid)) // the pattern is valid
		return !slices.ContainsFunc(threads, runs)
	})
}
