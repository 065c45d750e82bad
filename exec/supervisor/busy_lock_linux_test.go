package supervisor_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/tools/e2e/harness"
)

// prelude gives a command ways to speak as a worker, and to keep in step with its test.
const prelude = `
say() { printf '{"version":1,"type":"message.delta","payload":{"text":"%s"}}\n' "$1"; }
await() { until [ -e "$1" ]; do sleep .02; done; }
`

// stallRoot leaves the root's lock with a stopped process, as Ctrl-Z would, until release.
func stallRoot(t *testing.T, w *harness.World) (release func()) {
	t.Helper()
	lock := lockRoot(t, w)
	holder := exec.Command("sleep", "1000")
	holder.ExtraFiles = []*os.File{lock}
	must(t, holder.Start())
	release = func() {
		_ = holder.Process.Kill() // it has gone, if this is the second call
		_ = holder.Wait()
	}
	t.Cleanup(release)
	must(t, holder.Process.Signal(syscall.SIGSTOP))
	must(t, lock.Close())
	return release
}

// letGo makes the file that the tests' commands wait for.
func letGo(t *testing.T, w *harness.World) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(w.Dir, "go"), nil, 0o600))
}

func exists(w *harness.World, name string) bool {
	_, err := os.Stat(filepath.Join(w.Dir, name))
	return err == nil
}

func awaitFile(t *testing.T, w *harness.World, name string) {
	t.Helper()
	await(t, "the file "+name, func() bool { return exists(w, name) })
}

// outlastCallers returns when an interactive caller has given up on the stopped holder.
func outlastCallers(t *testing.T, w *harness.World) {
	t.Helper()
	if got := w.Try("queue", "set", "other", "--slots", "2"); got.Code != 74 || !strings.Contains(got.Stderr, "its holder is stopped") {
		t.Fatalf("a caller behind a stopped holder: %+v", got)
	}
}

func expectField(t *testing.T, w *harness.World, id, field, want string) {
	t.Helper()
	if got := w.Tasks(t, "status", id, "--json").Field(field).String(); got != want {
		t.Errorf("%s of task %s: %q, want %q", field, id, got, want)
	}
}

func runtimeOf(t *testing.T, w *harness.World, id string) taskfs.Runtime {
	t.Helper()
	root, err := taskfs.Open(w.Root, taskfs.Host{})
	must(t, err)
	return root.Dir(task.KeyOf("default", id)).Runtime()
}

func TestStoppedHolderCostsNoAnswerAndNoHook(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--agent", "envelope", "--on-finish", "touch hooked", "-c",
		prelude+`say "do "; await go; say "NOT "; head -c 300000 /dev/zero >&2; say delete`)
	processes(t, w, "job")
	job := runtimeOf(t, w, "job")
	release := stallRoot(t, w)
	letGo(t, w)
	await(t, "the supervisor to see the command end", job.MarkedNoCommand)
	outlastCallers(t, w)
	released := time.Now()
	release()

	expectOutcome(t, w, "job", completed)
	expectField(t, w, "job", "result.output", "do NOT delete")
	expectField(t, w, "job", "result.dropped_events", "0")
	if at := w.Tasks(t, "status", "job", "--json").Field("finished_at").Time(); !at.Before(released) {
		t.Errorf("finished_at is %s, and the lock was released at %s", at, released)
	}
	awaitFile(t, w, "hooked")
}

func TestWorkerFarAheadOfTheLockIsMadeToWait(t *testing.T) {
	const events = 40_000 // several times the bound
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--agent", "envelope", "-c",
		prelude+fmt.Sprintf(`await go; yes "$(say x)" | head -n %d; touch said`, events))
	release := stallRoot(t, w)
	letGo(t, w)
	outlastCallers(t, w)
	if exists(w, "said") {
		t.Error("the supervisor holds all that was said")
	}
	release()
	expectOutcome(t, w, "job", completed)
	if got := strings.Count(w.Tasks(t, "events", "job", "--json").Stdout, `"message.delta"`); got != events {
		t.Errorf("%d events, want %d", got, events)
	}
}

// The idle timeout lets the test choose when the deadline comes.
func TestDeadlineUnderAStoppedHolderKillsTheTreeAndLeavesARetry(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--idle-timeout", "4s", "--grace", "100ms", "--retries", "1", "--backoff", "0", "-c",
		`[ -e go ] && exit; trap "" TERM; touch begun; until [ -e go ]; do echo; sleep .02; done; exec sleep 1000`)
	w.Tasks(t, "run", "--id", "child", "--parent", "job", "--", "sleep", "1000")
	w.Tasks(t, "run", "--id", "later", "--parent", "job", "--delay", "1h", "--", "true")
	command, supervisor := processes(t, w, "job")
	child, _ := processes(t, w, "child")
	awaitFile(t, w, "begun")
	release := stallRoot(t, w)
	letGo(t, w)
	await(t, "the KILL", func() bool { return !proc.Alive(command) && !proc.Alive(child) })
	expectField(t, w, "job", "stop.origin", "deadline")
	outlastCallers(t, w)
	release()

	w.Tasks(t, "wait", "job")
	expectField(t, w, "job", "attempt", "2")
	expectOutcome(t, w, "child", cancelled)
	expectOutcome(t, w, "later", cancelled)
	await(t, "the supervisor to go", func() bool { return !proc.Alive(supervisor) })
}

// Its record is past the deadline, and only the lock keeps its supervisor from saying why.
func TestTaskThatEndedInTimeIsNotOverdue(t *testing.T) {
	w := newWorld(t)
	var release func()
	id := beforeDeadline(t, w, "0", func(id string) bool {
		command, _ := processes(t, w, id)
		release = stallRoot(t, w)
		_ = proc.Signal(command, syscall.SIGKILL) // if the deadline came first, it is tried again
		await(t, "the command to end", func() bool { return !proc.Alive(command) })
		status := w.Tasks(t, "status", id, "--json")
		inTime := status.Field("status").Str == "running" && time.Until(status.Field("deadline_at").Time()) > 100*time.Millisecond
		if !inTime {
			release()
		}
		return inTime
	})
	status := w.Tasks(t, "status", id, "--json")
	await(t, "the deadline", func() bool { return time.Now().After(status.Field("deadline_at").Time()) })
	outlastCallers(t, w)
	expectField(t, w, id, "status", "running")
	release()
	expectOutcome(t, w, id, "failed signaled")
}

func TestCallsFromInsideATaskOutlastAStoppedHolder(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--idle-timeout", "4s", "-c",
		`until [ -e go ]; do echo >&2; sleep .02; done; tasks run --wait echo hello`)
	release := stallRoot(t, w)
	letGo(t, w)
	for range 5 { // longer than the idle timeout
		outlastCallers(t, w)
	}
	release()
	expectOutcome(t, w, "job", completed)
	if output := w.Tasks(t, "output", "job").Stdout; !strings.HasSuffix(output, "hello\n") {
		t.Errorf("the output is %q", output)
	}
}

func TestCancelUnderAStoppedHolder(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--retries", "1", "--", "sleep", "1000")
	command, _ := processes(t, w, "job")
	release := stallRoot(t, w)
	if got := w.Tasks(t, "cancel", "job", "--json"); !got.Field("persistence_warning").Exists() || proc.Alive(command) {
		t.Errorf("the command is alive: %t; cancel: %+v", proc.Alive(command), got)
	}
	release()
	expectOutcome(t, w, "job", cancelled)
	expectField(t, w, "job", "attempt", "1")
}

func TestStoppedHolderTakesBackNoMarkedOutcome(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "-c", prelude+"await go")
	command, supervisor := processes(t, w, "job")
	job := runtimeOf(t, w, "job")
	release := stallRoot(t, w)

	// As a supervisor leaves a task whose outcome it could not store.
	must(t, proc.Signal(supervisor, syscall.SIGKILL))
	letGo(t, w)
	await(t, "both to end", func() bool { return !proc.Alive(command) && !proc.Alive(supervisor) })
	success := task.Ending{Exit: task.Exit{Code: new(0)}}
	must(t, job.MarkExit(success, time.Now()))

	expectField(t, w, "job", "status", "completed")
	release()
	expectField(t, w, "job", "status", "completed")
}

func TestLostTaskKeepsTheDateThatWasShown(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--grace", "1h", "-c", `trap "" TERM; echo up; exec sleep 1000`)
	w.Tasks(t, "wait", "job", "--until-output", "up")
	_, supervisor := processes(t, w, "job")
	w.Tasks(t, "cancel", "job", "--no-wait")
	release := stallRoot(t, w)
	kill(t, supervisor)
	shown := w.Tasks(t, "status", "job", "--field", "finished_at").ID()
	release()
	expectOutcome(t, w, "job", cancelled)
	expectField(t, w, "job", "finished_at", shown)
}

func TestQueuedTaskKeepsTheDateThatWasShown(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--hold", "--", "true")
	release := stallRoot(t, w)
	w.Tasks(t, "cancel", "job")
	shown := w.Tasks(t, "status", "job", "--field", "finished_at").ID()
	release()
	expectOutcome(t, w, "job", cancelled)
	expectField(t, w, "job", "finished_at", shown)
}
