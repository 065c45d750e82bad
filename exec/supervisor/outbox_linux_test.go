package supervisor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tasks/exec/proc"
	"tasks/tools/e2e/harness"
)

// speak emits and receives, and leaves the file said when all of that has returned.
const speak = prelude + `await go
tasks emit message.delta '{"text":"do "}'
tasks recv --one
tasks emit message.delta '{"text":"NOT "}'
tasks recv & tasks recv & tasks recv; wait
tasks emit message.delta '{"text":"delete"}'
tasks emit turn.result '{"status":"succeeded","summary":"kept"}'
touch said
`

// speakUnderAStoppedHolder returns when the task has said everything, with the lock still held.
func speakUnderAStoppedHolder(t *testing.T, w *harness.World, then string) (release func()) {
	t.Helper()
	w.Tasks(t, "run", "--id", "job", "-c", "exec >received\n"+speak+then)
	w.Tasks(t, "msg", "job", "one")
	w.Tasks(t, "msg", "job", "two")
	processes(t, w, "job")
	release = stallRoot(t, w)
	letGo(t, w)
	awaitFile(t, w, "said")
	if received, _ := os.ReadFile(filepath.Join(w.Dir, "received")); string(received) != "one\ntwo\n" {
		t.Errorf("it received %q", received)
	}
	return release
}

func expectAllSaid(t *testing.T, w *harness.World) {
	t.Helper()
	expectField(t, w, "job", "result.[output,summary,dropped_events,undelivered_messages]", `["do NOT delete","kept",0,0]`)
	if got := strings.Count(w.Tasks(t, "events", "job", "--json").Stdout, `"message.delta"`); got != 3 {
		t.Errorf("%d deltas, want 3", got)
	}
}

func TestEmitAndRecvDoNotWaitForABusyLock(t *testing.T) {
	w := newWorld(t)
	release := speakUnderAStoppedHolder(t, w, "")
	if got := w.Tasks(t, "msg", "job", "--list", "--json").Field("messages.#.delivered_at").Array(); len(got) != 2 {
		t.Errorf("the times of delivery are %v", got)
	}
	release()
	expectOutcome(t, w, "job", completed)
	expectAllSaid(t, w)
}

func TestOutboxIsStoredWhileTheTaskRuns(t *testing.T) {
	w := newWorld(t)
	release := speakUnderAStoppedHolder(t, w, "await end")
	release()
	await(t, "the result event", func() bool { return strings.Contains(w.Tasks(t, "events", "job").Stdout, "turn.result") })
	if got := w.Tasks(t, "msg", "job", "--list", "--json").Field("messages.#.delivered_at").Array(); len(got) != 2 {
		t.Errorf("the times of delivery are %v", got)
	}
	w.Tasks(t, "cancel", "job")
	expectAllSaid(t, w)
}

func TestOutboxOutlastsItsSupervisor(t *testing.T) {
	w := newWorld(t)
	release := speakUnderAStoppedHolder(t, w, "await end")
	_, supervisor := processes(t, w, "job")
	kill(t, supervisor)
	release()
	expectOutcome(t, w, "job", lost)
	expectAllSaid(t, w)
}

// A line is dated when the supervisor takes it, which it has done once it logs what came later.
func TestNotesKeepTheirPlaceAmongAWorkersLines(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--agent", "envelope", "-c",
		prelude+`logged() { until tasks output job --raw 2>&1 | grep -q "$1"; do sleep .02; done; }
await go
say "do "
echo '{"version":1,"type":"turn.result","payload":{"status":"failed"}}'
logged turn.result
echo afterwards >&2
logged afterwards
tasks emit message.delta '{"text":"NOT "}'
say delete
tasks emit turn.result '{"status":"succeeded"}'
touch said`)
	processes(t, w, "job")
	release := stallRoot(t, w)
	letGo(t, w)
	awaitFile(t, w, "said")
	release()
	expectOutcome(t, w, "job", completed)
	expectField(t, w, "job", "result.output", "do NOT delete")
}

func TestFailureEmittedUnderABusyLockIsRetriedAndForgotten(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "--retries", "1", "--backoff", "0", "-c",
		prelude+`[ -e go ] && exit; touch begun; await go; tasks emit turn.result '{"status":"failed","summary":"first"}'`)
	command, _ := processes(t, w, "job")
	awaitFile(t, w, "begun")
	release := stallRoot(t, w)
	letGo(t, w)
	await(t, "the command to end", func() bool { return !proc.Alive(command) })
	release()
	expectOutcome(t, w, "job", completed)
	expectField(t, w, "job", "[attempt,result.summary]", "[2]")
}

func TestBusyLockDoesNotUseUpAQueueTimeout(t *testing.T) {
	const timeout, reprieve = 3 * time.Second, time.Second
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "first", "--queue", "one", "--agent", "envelope", "-c", prelude+"await go; say last")
	w.Tasks(t, "run", "--id", "held", "--hold", "--queue-timeout", timeout.String(), "--", "true")
	w.Tasks(t, "run", "--id", "next", "--queue", "one", "--queue-timeout", timeout.String(), "--", "true")
	expiry := time.Now().Add(timeout)
	processes(t, w, "first")
	lock := lockRoot(t, w)
	letGo(t, w)
	awaitContenders(t, lock, 1)
	if time.Until(expiry) < timeout/2 {
		t.Skip("the machine is too slow to free the slot well before the timeout")
	}
	awaitContenders(t, lock, 2) // the launcher, woken by the timeouts
	await(t, "the timeouts to be well past", func() bool { return time.Since(expiry) > timeout/6 })
	released := time.Now()
	must(t, lock.Close())
	expectOutcome(t, w, "first", completed)
	freedLate := time.Since(released) >= reprieve
	expectOutcome(t, w, "held", expired)
	if freedLate && outcome(t, w, "next") == expired {
		t.Skip("the machine is too slow to free the slot within the reprieve")
	}
	expectOutcome(t, w, "next", completed)
}
