package supervisor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/tools/e2e/harness"
)

// awaitContenders returns once n processes are blocked on a lock.
func awaitContenders(t *testing.T, lock *os.File, n int) {
	t.Helper()
	var stat syscall.Stat_t
	must(t, syscall.Fstat(int(lock.Fd()), &stat))
	await(t, "contenders for the lock", func() bool {
		locks, _ := os.ReadFile("/proc/locks")
		return strings.Count(string(locks), fmt.Sprintf(":%d ", stat.Ino)) > n
	})
}

// All have seen the task lost before any may say so.
func TestReconcilersAgainstOneDeadSupervisor(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--queue", "one", "--", "sleep", "1000")
	w.Tasks(t, "run", "--id", "next", "--queue", "one", "-c", "echo ran >>runs")
	command, supervisor := processes(t, w, "job")
	lock := lockRoot(t, w)
	kill(t, supervisor)
	var reconcilers []func() harness.Outcome
	for range 4 {
		reconcilers = append(reconcilers, inBackground(w, "status", "job", "--field", "result"))
	}
	awaitContenders(t, lock, len(reconcilers))
	if proc.Alive(command) {
		t.Error("the task is about to be settled, and its command is alive")
	}
	must(t, lock.Close())

	expectOutcome(t, w, "job", lost)
	want := w.Tasks(t, "status", "job", "--field", "result")
	for _, reconciler := range reconcilers {
		if got := reconciler(); got != want {
			t.Errorf("a reconciler saw %+v, want %+v", got, want)
		}
	}
	expectOutcome(t, w, "next", completed)
	expectOneRun(t, w)
}

func expectOneRun(t *testing.T, w *harness.World) {
	t.Helper()
	if runs, _ := os.ReadFile(filepath.Join(w.Dir, "runs")); string(runs) != "ran\n" {
		t.Errorf("the command's runs: %q, want one", runs)
	}
}

// The command has exited, and its supervisor and a cancel both wait for the lock.
func TestCancelAgainstSettling(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "-c", `sleep 1000 & trap "exit 0" USR1; echo up; wait`)
	w.Tasks(t, "wait", "job", "--until-output", "up")
	command, _ := processes(t, w, "job")
	lock := lockRoot(t, w)
	cancel := inBackground(w, "cancel", "job")
	awaitContenders(t, lock, 1)
	must(t, proc.Signal(command, syscall.SIGUSR1))
	awaitContenders(t, lock, 2)
	must(t, lock.Close())
	expectOutcome(t, w, "job", map[int]string{0: cancelled, 69: completed}[cancel().Code])
}

func TestCommandThatNeverStartedGoesBackToItsQueue(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "queue", "pause", "default")
	dir := w.Tasks(t, "run", "--id", "job", "--stdin", os.DevNull, "--field", "dir", "-c", "echo ran >>runs").ID()
	// Opening a FIFO holds the supervisor up, short of the fork.
	stdin := filepath.Join(dir, "stdin")
	must(t, os.Rename(stdin, stdin+".aside"))
	must(t, syscall.Mkfifo(stdin, 0o600))
	w.Tasks(t, "queue", "start", "default")
	w.Tasks(t, "queue", "pause", "default")
	var started []task.Process
	await(t, "the supervisor", func() bool {
		started = w.Processes()
		return len(started) == 1
	})
	kill(t, started[0])
	must(t, os.Rename(stdin+".aside", stdin))

	if status := w.Tasks(t, "status", "job", "--field", "[status,started_at]").ID(); status != `["queued"]` {
		t.Fatalf("after the loss: %s", status)
	}
	w.Tasks(t, "queue", "start", "default")
	expectOutcome(t, w, "job", completed)
	expectOneRun(t, w)
}

// freeze holds a process as a debugger does, so that CONT is of no use, until the test ends.
func freeze(t *testing.T, p task.Process) (frozen bool) {
	t.Helper()
	attached := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread is the tracer, and lets go by ending
		var err error
		for held := map[string]bool{}; err == nil && len(held) < len(threads(p)); {
			for _, thread := range threads(p) {
				if tid, _ := strconv.Atoi(filepath.Base(thread)); !held[thread] && err == nil {
					held[thread], err = true, syscall.PtraceAttach(tid)
				}
			}
		}
		attached <- err
		<-t.Context().Done()
	}()
	if err := <-attached; os.IsPermission(err) && proc.Alive(p) {
		t.Skip("needs ptrace:", err)
	} else if err != nil {
		return false
	}
	return proc.Alive(p)
}

func threads(p task.Process) []string {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", p.PID))
	return paths
}

func TestFrozenSupervisorPastItsDeadline(t *testing.T) {
	w := newWorld(t)
	var command, supervisor task.Process
	id := beforeDeadline(t, w, "0", func(id string) bool {
		command, supervisor = processes(t, w, id)
		deadline := w.Tasks(t, "status", id, "--json").Field("deadline_at").Time()
		defer lockRoot(t, w).Close() // or it might freeze in a transaction
		if freeze(t, supervisor) && time.Now().Before(deadline) {
			return true
		}
		_ = proc.Signal(supervisor, syscall.SIGKILL) // frozen so late, it might never be found overdue
		return false
	})
	await(t, "the task to end", func() bool { return w.Tasks(t, "ls", "--field", "active").ID() == "0" })
	expectOutcome(t, w, id, timedOut)
	if proc.Alive(command) {
		t.Error("the command is alive")
	}
}

// The command bears no mark, and the held lock keeps its supervisor from storing any pid.
func TestUnmarkedCommandOfASupervisorKilledAtOnce(t *testing.T) {
	if _, err := os.Stat("/proc/self/autogroup"); err != nil {
		t.Skip("without autogroups, a session cannot be told from a later one of its number")
	}
	w := newWorld(t)
	w.Tasks(t, "queue", "pause", "default")
	dir := w.Tasks(t, "run", "--id", "job", "--stdin", os.DevNull, "--field", "dir", "--", "env", "-i", "/bin/sh", "-c", "echo $$ $PPID >pids; exec sleep 1000").ID()
	stdin := filepath.Join(dir, "stdin")
	must(t, os.Remove(stdin))
	must(t, syscall.Mkfifo(stdin, 0o600))
	w.Tasks(t, "queue", "start", "default")
	lock := lockRoot(t, w)
	must(t, os.WriteFile(stdin, nil, 0o600)) // now the supervisor goes on to fork
	var pids [2]int
	await(t, "the command", func() bool {
		text, _ := os.ReadFile(filepath.Join(w.Dir, "pids"))
		_, err := fmt.Sscanln(string(text), &pids[0], &pids[1])
		return err == nil
	})
	command, _ := proc.Identify(pids[0])
	t.Cleanup(func() { _ = proc.Signal(command, syscall.SIGKILL) })
	supervisor, _ := proc.Identify(pids[1])
	kill(t, supervisor)
	must(t, lock.Close())

	expectOutcome(t, w, "job", lost)
	if proc.Alive(command) {
		t.Error("the command outlived its task")
	}
}
