package supervisor_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"tasks/exec/proc"
	"tasks/tools/e2e/harness"
)

// It runs alone: until its exec, another test's fork holds the listener too, and may be named for it.
func TestAnEarlierListenerIsNotReadiness(t *testing.T) {
	w := harness.NewWorld(t)
	stale, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer stale.Close()
	if len(proc.Listeners()) == 0 {
		t.Skip("the kernel does not list sockets")
	}
	address := stale.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	holder := fmt.Sprintf("port %s is held by process %d (", port, os.Getpid())

	w.Tasks(t, "run", "--id", "doomed", "-c", "exit 3")
	if got := w.Try("wait", "doomed", "--until-port", port); got.Code != 3 || strings.Count(got.Stderr, holder) != 1 {
		t.Errorf("for a task that dies: %+v", got)
	}
	w.Tasks(t, "run", "--id", "server", "-c", "echo up; exec sleep 1000")
	w.Tasks(t, "wait", "server", "--until-output", "up")
	if got := w.Try("wait", "server", "--until-port", port, "--timeout", "60ms"); got.Code != 75 {
		t.Errorf("for a task that lives: %+v", got)
	}

	// A new socket counts though an old process holds it, as a container's daemon would.
	must(t, stale.Close())
	fresh, err := net.Listen("tcp", address)
	must(t, err)
	defer fresh.Close()
	w.Tasks(t, "wait", "server", "--until-port", port)
}
