package supervisor_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/tools/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func newWorld(t *testing.T) *harness.World {
	t.Helper()
	t.Parallel()
	return harness.NewWorld(t)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if !harness.Eventually(holds) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// inBackground starts an invocation, and returns a function that waits for it.
func inBackground(w *harness.World, args ...string) func() harness.Outcome {
	done := make(chan harness.Outcome, 1)
	go func() { done <- w.Try(args...) }()
	return func() harness.Outcome { return <-done }
}

// processes returns a running task's command and supervisor.
func processes(t *testing.T, w *harness.World, id string) (command, supervisor task.Process) {
	t.Helper()
	var status harness.Outcome
	await(t, "the pids of "+id, func() bool {
		status = w.Tasks(t, "status", id, "--json")
		return status.Field("pid").Exists() || status.Field("result").Exists()
	})
	command, _ = proc.Identify(int(status.Field("pid").Int()))
	supervisor, _ = proc.Identify(int(status.Field("supervisor_pid").Int()))
	return command, supervisor
}

func kill(t *testing.T, p task.Process) {
	t.Helper()
	must(t, proc.Signal(p, syscall.SIGKILL))
	await(t, "a killed process to end", func() bool { return !proc.Alive(p) })
}

// lockRoot holds up every transaction until the file is closed.
func lockRoot(t *testing.T, w *harness.World) *os.File {
	t.Helper()
	lock, err := os.Open(filepath.Join(w.Root, "lock"))
	must(t, err)
	t.Cleanup(func() { _ = lock.Close() })
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	return lock
}

// outcome waits for a task, and returns its status, error code and origin as words. It fails
// unless the record, the result and the history tell one story.
func outcome(t *testing.T, w *harness.World, id string) string {
	t.Helper()
	final := w.Try("wait", id, "--json").Field("tasks.0")
	history, err := os.ReadFile(filepath.Join(final.Get("dir").Str, "events.jsonl"))
	must(t, err)
	var last gjson.Result
	var origins []string
	settled := 0
	for line := range strings.Lines(string(history)) {
		switch last = gjson.Parse(line); last.Get("type").Str {
		case task.EventStopRequested:
			origins = append(origins, last.Get("payload.origin").Str)
		case task.EventSettled:
			settled++
		}
	}
	result := final.Get("result")
	origin := result.Get("shutdown_origin").Str
	switch {
	case settled != 1 || last.Get("type").Str != task.EventSettled:
		t.Fatalf("task.settled must come once, and last:\n%s", history)
	case last.Get("payload").Raw != result.Raw || result.Get("status").Str != final.Get("status").Str:
		t.Fatalf("the outcomes differ:\n%s\n%s", final, history)
	case strings.Join(origins, " ") != origin || final.Get("stop.origin").Str != origin:
		t.Fatalf("the origins differ:\n%s\n%s", final, history)
	}
	return strings.TrimSpace(final.Get("status").Str + " " + result.Get("error.code").Str + " " + origin)
}

// The outcomes that these tests expect.
const (
	completed = "completed"
	cancelled = "cancelled shutdown targeted"
	timedOut  = "failed deadline_exceeded deadline"
	expired   = "failed queue_timeout"
	lost      = "failed worker_lost"
)

func expectOutcome(t *testing.T, w *harness.World, id, want string) {
	t.Helper()
	if got := outcome(t, w, id); got != want {
		t.Errorf("task %s: %s, want %s", id, got, want)
	}
}
