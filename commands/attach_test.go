package commands_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/term"

	"tasks/exec/proc"
	"tasks/exec/terminal/screen"
	"tasks/tools/e2e/harness"
)

func (s *session) press(keys string) {
	s.t.Helper()
	if _, err := s.master.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
}

// modesOf is the state of a terminal, or of a new one if master is nil.
func modesOf(t *testing.T, master *os.File) term.State {
	t.Helper()
	if master == nil {
		var slave *os.File
		var err error
		if master, slave, err = proc.OpenTerminal(); err != nil {
			t.Fatal(err)
		}
		defer master.Close()
		defer slave.Close()
	}
	state, err := term.GetState(int(master.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	return *state
}

func TestAttachRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	signal := func(sig syscall.Signal) func(*session, *harness.World) error {
		return func(s *session, _ *harness.World) error { return s.cmd.Process.Signal(sig) }
	}
	press := func(keys string) func(*session, *harness.World) error {
		return func(s *session, _ *harness.World) error { s.press(keys); return nil }
	}
	for name, c := range map[string]struct {
		end    func(*session, *harness.World) error
		code   int
		status string
	}{
		"detach": {press("\x11"), 0, "running"},
		"exit":   {press("\r"), 3, "failed"},
		"TERM":   {signal(syscall.SIGTERM), 143, "running"},
		"QUIT":   {signal(syscall.SIGQUIT), 0, "running"},
		"a lost supervisor": {func(s *session, w *harness.World) error {
			return w.Kill(int(w.Tasks(s.t, "status", "it", "--json").Field("supervisor_pid").Int()))
		}, 125, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.NewWorld(t)
			w.Tasks(t, "run", "--id", "it", "-t", "-c", `printf '\033[?1049h\033[?1002h\033[?25lready'; read x; exit 3`)
			s := inTerminal(t, w, 80, "attach", "it", "--detach-key", "C-q")
			s.await("ready")
			if err := c.end(s, w); err != nil {
				t.Fatal(err)
			}
			if output := s.end(c.code); !strings.Contains(output, "\x1b[?1049l"+screen.Reset) {
				t.Errorf("it was not reset: %q", output)
			}
			if modesOf(t, s.master) != modesOf(t, nil) {
				t.Error("its modes were not restored")
			}
			if got := w.Tasks(t, "status", "it", "--json").Field("status").Str; got != c.status {
				t.Errorf("the task is %s, want %s", got, c.status)
			}
			w.Tasks(t, "cancel", "it", "--if-active")
		})
	}
}

func TestSeveralAttach(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	const line = `stty size; read x; stty raw -echo; printf '\033[5n'; head -c 4 >/dev/null; echo answered; echo "then $(head -c 1)"; head -c 1`
	first := inTerminal(t, w, 70, "run", "-wit", "-c", line)
	first.await("24 70")
	watcher := inTerminal(t, w, 50, "attach", "--read-only")
	watcher.await("24 70")
	watcher.press("r")
	first.press("\r")
	first.await("answered")
	first.press("k")
	watcher.await("then k") // and not a second answer, or the watcher's key
	first.press("\x1c")
	first.end(75)
	w.Tasks(t, "msg", "@", "--keys", "q")
	if output := watcher.end(0) + first.output(); strings.Contains(output, "\x1b[5n") {
		t.Errorf("the question was passed on: %q", output)
	}
}

func TestStalledClientHoldsUpNothing(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	const lines = 30_000
	flood := filepath.Join(w.Dir, "flood")
	if err := os.WriteFile(flood, []byte(strings.Repeat(strings.Repeat("x", 99)+"\n", lines)), 0o600); err != nil {
		t.Fatal(err)
	}
	w.Tasks(t, "run", "--id", "it", "-t", "sh", "-c", `stty -echo; echo ready; read x; cat "$0"; echo over; read x`, flood)
	s := inTerminal(t, w, 80, "attach")
	s.await("ready")
	s.mu.Lock() // nothing reads its terminal now
	resume := sync.OnceFunc(s.mu.Unlock)
	defer resume()
	s.press("\r")
	w.Tasks(t, "wait", "it", "--until-output", "over")
	logged := func() string { return w.Tasks(t, "output", "it", "--tail", "1", "--field", "next_cursor").ID() }
	if !harness.Eventually(func() bool { return logged() == strconv.Itoa(100*lines+len("ready\nover\n")) }) {
		t.Errorf("the log has %s bytes", logged())
	}
	resume()
	s.press("\r")
	if output := s.end(0); !strings.Contains(output, "over") {
		t.Error("it never caught up")
	}
}

func TestAttachLastsThroughAttempts(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	s := inTerminal(t, w, 70, "run", "-wit", "--retries", "1", "--backoff", "1ms", "-c", `printf '\033[?1049h'; echo "attempt $TASKS_ATTEMPT: $(stty size)"; read x; exit $x`)
	s.await("attempt 1: 24 70")
	s.press("1\r")
	s.await(`(?s)\x1b\[\?1049l.*attempt 2: 24 70`)
	s.press("5\r")
	s.end(5)
}

func TestDetachKeyWorksWithoutAScreen(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "queued", "--hold", "-t", "true")
	w.Tasks(t, "run", "--id", "plain", "-i", "-c", "echo ready; read x")
	for id, c := range map[string]struct{ sign, status string }{"queued": {"waiting for task", "queued"}, "plain": {"ready", "running"}} {
		s := inTerminal(t, w, 80, "attach", id, "--detach-key", "C-q")
		s.await(c.sign)
		s.press("\x11")
		s.await("detached from " + id + ", which is left " + c.status)
		s.end(0)
		if modesOf(t, s.master) != modesOf(t, nil) {
			t.Errorf("%s: the terminal's modes were not restored", id)
		}
		w.Tasks(t, "cancel", id)
	}
}

func TestAttachWithoutAScreenGoesOnWithAName(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	old := w.Tasks(t, "run", "--name", "it", "-i", "-c", `echo "in $TASKS_ID"; read x; exit $x`).ID()
	s := inTerminal(t, w, 80, "attach", "it")
	s.await("in " + old)
	next := w.Tasks(t, "restart", "--force", "it").ID()
	s.await("in " + next)
	s.press("5\r")
	s.end(5)
}
