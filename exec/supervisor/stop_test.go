package supervisor_test

import (
	"fmt"
	"strconv"
	"syscall"
	"testing"
	"time"

	"tasks/tools/e2e/harness"
)

const (
	rounds = 20
	// deafToTerm says when it is, and then lasts until KILL.
	deafToTerm = `trap "" TERM; echo deaf; exec sleep 1000`
)

// Each round moves the command's end by a millisecond, so that the cancel lands before it,
// after it, and between the exit and the outcome.
func TestCancelAgainstNaturalExit(t *testing.T) {
	w := newWorld(t)
	for round := range rounds {
		id := w.Tasks(t, "run", "--", "sleep", fmt.Sprintf("0.%03d", round)).ID()
		switch cancel := w.Try("cancel", id); cancel.Code {
		case 0:
			expectOutcome(t, w, id, cancelled)
		case 69:
			expectOutcome(t, w, id, completed)
		default:
			t.Fatalf("cancel: %+v", cancel)
		}
	}
}

func TestCancelAgainstDeadline(t *testing.T) {
	w := newWorld(t)
	for round := range rounds {
		id := w.Tasks(t, "run", "--timeout", fmt.Sprint(round+1, "ms"), "--", "sleep", "1000").ID()
		switch cancel := w.Try("cancel", id, "--json"); {
		case cancel.Code == 0 && !cancel.Field("replayed").Bool():
			expectOutcome(t, w, id, cancelled)
		case cancel.Code == 0 || cancel.Code == 69:
			expectOutcome(t, w, id, timedOut)
		default:
			t.Fatalf("cancel: %+v", cancel)
		}
	}
}

// beforeDeadline runs deafToTerm with ever longer timeouts, until prepare reports that it was
// done in time. It returns that task.
func beforeDeadline(t *testing.T, w *harness.World, grace string, prepare func(id string) bool) string {
	t.Helper()
	for timeout := 200 * time.Millisecond; timeout < harness.Timeout; timeout *= 2 {
		id := w.Tasks(t, "run", "--timeout", timeout.String(), "--grace", grace, "-c", deafToTerm).ID()
		if w.Try("wait", id, "--until-output", "deaf").Code == 0 && prepare(id) {
			return id
		}
		w.Tasks(t, "cancel", id, "--force", "--if-active")
	}
	t.Fatal("no timeout was long enough")
	return ""
}

func TestDeadlineStandsAgainstLaterCancel(t *testing.T) {
	w := newWorld(t)
	id := beforeDeadline(t, w, "1h", func(string) bool { return true })
	await(t, "the deadline", func() bool { return w.Tasks(t, "status", id, "--json").Field("stop").Exists() })
	if cancel := w.Tasks(t, "cancel", id, "--force", "--json"); !cancel.Field("replayed").Bool() {
		t.Errorf("the cancel was not a replay: %s", cancel.Stdout)
	}
	expectOutcome(t, w, id, timedOut)
	if output := w.Tasks(t, "output", id).Stdout; output != "deaf\n" {
		t.Errorf("the output so far is %q", output)
	}
}

func TestCancelStandsAgainstLaterDeadline(t *testing.T) {
	w := newWorld(t)
	id := beforeDeadline(t, w, "1h", func(id string) bool {
		return w.Try("cancel", id, "--no-wait", "--field", "replayed").Stdout == "false\n"
	})
	deadline := w.Tasks(t, "status", id, "--json").Field("deadline_at").Time()
	await(t, "the deadline", func() bool { return time.Now().After(deadline) })
	w.Tasks(t, "cancel", id, "--force")
	expectOutcome(t, w, id, cancelled)
}

func TestDeadlineCountsFromTheStart(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "queue", "pause", "default")
	queued := w.Tasks(t, "run", "--id", "job", "--timeout", "1h", "--json", "--", "sleep", "1000")
	w.Tasks(t, "queue", "start", "default")
	running := w.Tasks(t, "status", "job", "--json")
	started := running.Field("started_at").Time()
	if queued.Field("deadline_at").Exists() || !started.After(running.Field("created_at").Time()) || running.Field("deadline_at").Time().Sub(started) != time.Hour {
		t.Errorf("queued: %srunning: %s", queued.Stdout, running.Stdout)
	}
}

// reservePort keeps a port on loopback from others. It takes no connection until listen is called.
func reservePort(t *testing.T) (port string, listen func()) {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	must(t, err)
	syscall.CloseOnExec(socket)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	must(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	must(t, err)
	return strconv.Itoa(address.(*syscall.SockaddrInet4).Port), func() { must(t, syscall.Listen(socket, syscall.SOMAXCONN)) }
}

func TestWaitUntilPort(t *testing.T) {
	w := newWorld(t)
	port, listen := reservePort(t)

	w.Tasks(t, "run", "--id", "server", "--", "sleep", "1000")
	w.Tasks(t, "run", "--id", "crashed", "-c", "exit 3")
	ready := inBackground(w, "wait", "server", "--until-port", port)
	if early := w.Try("wait", "server", "--until-port", port, "--timeout", "100ms"); early.Code != 75 {
		t.Errorf("with nothing listening: %+v", early)
	}
	if ended := w.Try("wait", "crashed", "--until-port", port); ended.Code != 3 {
		t.Errorf("for a task that ended first: %+v", ended)
	}
	listen()
	if got := ready(); got.Code != 0 {
		t.Errorf("once it listens: %+v", got)
	}
}
