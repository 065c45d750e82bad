package commands_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tasks/tools/e2e/harness"
)

// parrot repeats each line that is typed, and ends with an empty one.
const parrot = `stty -echo; echo ready; while read x && [ -n "$x" ]; do echo "got $x"; done`

func supervisorOf(t *testing.T, w *harness.World, id string) int {
	t.Helper()
	pid := int(w.Tasks(t, "status", id, "--json").Field("supervisor_pid").Int())
	if pid <= 1 {
		t.Fatal("no supervisor")
	}
	return pid
}

// terminalPath names the terminal of a client that is still running.
func (s *session) terminalPath() string {
	s.t.Helper()
	path, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", s.cmd.Process.Pid))
	if err != nil {
		s.t.Fatal(err)
	}
	return path
}

func hasOpen(pid int, path string) bool {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is valid
	return slices.ContainsFunc(links, func(link string) bool {
		target, err := os.Readlink(link)
		return err == nil && strings.TrimSuffix(target, " (deleted)") == path
	})
}

// suspend stops a process until resume is called, or the test ends.
func suspend(t *testing.T, pid int) (resume func()) {
	t.Helper()
	process, err := os.FindProcess(pid)
	if err != nil {
		t.Fatal(err)
	}
	if err := process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	resume = func() { _ = process.Signal(syscall.SIGCONT) } // it may have ended
	t.Cleanup(resume)
	if !harness.AwaitStopped(pid) {
		t.Fatal("it did not stop")
	}
	return resume
}

// lendTerminal attaches to a parrot, whose supervisor then holds the client's terminal.
func lendTerminal(t *testing.T, w *harness.World) (s *session, supervisor int) {
	t.Helper()
	w.Tasks(t, "run", "--id", "it", "-t", "-c", parrot)
	s = inTerminal(t, w, 80, "attach", "it")
	s.await("ready")
	supervisor = supervisorOf(t, w, "it")
	if !hasOpen(supervisor, s.terminalPath()) {
		t.Fatal("the terminal was not lent")
	}
	s.press("first\r")
	s.await("got first")
	return s, supervisor
}

func TestStoppedClientsTerminalIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	s, supervisor := lendTerminal(t, w)
	path := s.terminalPath()
	resume := suspend(t, s.cmd.Process.Pid)
	w.Tasks(t, "msg", "it", "--keys", "unseen Enter")
	w.Tasks(t, "wait", "it", "--until-output", "got unseen")
	s.press("unread\r")
	if !harness.Eventually(func() bool { return !hasOpen(supervisor, path) }) {
		t.Fatal("the supervisor keeps the terminal")
	}
	if log := w.Tasks(t, "output", "it").Stdout; strings.Contains(log, "unread") {
		t.Errorf("the terminal was read: %q", log)
	}
	if strings.Contains(s.output(), "unseen") {
		t.Errorf("the terminal was written to: %q", s.output())
	}
	resume()
	s.await(`(?s)got unseen.*got unread`)
	s.press("\r")
	s.end(0)
}

func TestKilledClientsTerminalIsLetGo(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	s, supervisor := lendTerminal(t, w)
	path := s.terminalPath()
	info, err := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/0", s.cmd.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	var position, flags int
	if _, err := fmt.Sscanf(string(info), "pos: %d\nflags: %o", &position, &flags); err != nil || flags&syscall.O_NONBLOCK != 0 {
		t.Errorf("the terminal that it shares does not block: %q, %v", info, err)
	}
	if err := s.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	s.end(-1)
	if !harness.Eventually(func() bool { return !hasOpen(supervisor, path) }) {
		t.Error("the supervisor keeps the terminal")
	}
	w.Tasks(t, "cancel", "it")
}

func TestDetachFromAStoppedSupervisor(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	s, supervisor := lendTerminal(t, w)
	resume := suspend(t, supervisor)
	s.press("\x1c")
	s.await("detached from it, which is left running")
	resume()
	s.end(0)
	if modesOf(t, s.master) != modesOf(t, nil) {
		t.Error("its modes were not restored")
	}
	w.Tasks(t, "cancel", "it")
}

func TestTerminalIsNotLentToASandbox(t *testing.T) {
	t.Parallel()
	unshare, err := exec.LookPath("unshare")
	if err != nil || !harness.CanSandbox() {
		t.Skip("no namespace can be made here")
	}
	w := harness.NewWorld(t)
	run := w.Command(t.Context(), "run", "--id", "it", "-t", "-c", parrot)
	run.Args = slices.Concat([]string{unshare, "-Ur", run.Path}, run.Args[1:])
	run.Path = unshare
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s := inTerminal(t, w, 80, "attach", "it")
	s.await("ready")
	s.press("relayed\r")
	s.await("got relayed")
	if hasOpen(supervisorOf(t, w, "it"), s.terminalPath()) {
		t.Error("the sandbox has the terminal")
	}
	s.press("\r")
	s.end(0)
}
