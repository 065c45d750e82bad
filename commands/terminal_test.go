package commands_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"tasks/commands"
	"tasks/exec/proc"
	"tasks/taskfs/textutil"
	"tasks/tools/e2e/harness"
	"tasks/tools/pty"
)

// session is the binary running in a terminal.
type session struct {
	t      *testing.T
	cmd    *exec.Cmd
	master *os.File
	closed chan struct{}

	mu      sync.Mutex
	written []byte
}

func inTerminal(t *testing.T, w *harness.World, columns int, args ...string) *session {
	t.Helper()
	return startInTerminal(t, w.Command(t.Context(), args...), columns)
}

func startInTerminal(t *testing.T, cmd *exec.Cmd, columns int) *session {
	t.Helper()
	s := &session{t: t, cmd: cmd, closed: make(chan struct{})}
	var err error
	if s.master, err = pty.Start(s.cmd, columns, 24); err != nil {
		t.Skipf("no terminal can be opened: %v", err)
	}
	t.Cleanup(func() { _ = s.master.Close() })
	go func() {
		defer close(s.closed)
		_, _ = io.Copy(s, s.master)
	}()
	return s
}

func (s *session) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = append(s.written, data...)
	return len(data), nil
}

func (s *session) output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.written)
}

func (s *session) await(pattern string) {
	s.t.Helper()
	want := regexp.MustCompile(pattern)
	if !harness.Eventually(func() bool { return want.MatchString(s.output()) }) {
		s.t.Fatalf("never matched %s:\n%q", pattern, s.output())
	}
}

// end expects an exit code, and returns all that was written.
func (s *session) end(code int) string {
	s.t.Helper()
	_ = s.cmd.Wait()
	<-s.closed
	if got := s.cmd.ProcessState.ExitCode(); got != code {
		s.t.Fatalf("exit code %d, want %d:\n%s", got, code, s.output())
	}
	return s.output()
}

// visibleLines is what output leaves on a screen, which it must fit.
func visibleLines(t *testing.T, output string, columns int) []string {
	t.Helper()
	lines := strings.Split(strings.TrimSuffix(textutil.PlainText(output), "\n"), "\n")
	for _, line := range lines {
		if runewidth.StringWidth(line) > columns {
			t.Errorf("wider than %d columns: %s", columns, line)
		}
	}
	return lines
}

func TestListFitsAndLinesUp(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	title := strings.Repeat("漢字 🎉 e\u0301 \x1b[2J\n", 20)
	w.Tasks(t, "run", "--wait", "--name", "日本語の名前", "-d", title, "--", "true")
	w.Tasks(t, "run", "--wait", "--id", strings.Repeat("long", 32), "--", "true")
	for _, columns := range []int{5, 30, 60, 80, 160} {
		visibleLines(t, inTerminal(t, w, columns, "ls", "--timeline", "--all-owners").end(0), columns)
		output := inTerminal(t, w, columns, "ls").end(0)
		lines := visibleLines(t, output, columns)
		if len(lines) != 3 || strings.Contains(output, "\x1b[2J") {
			t.Fatalf("want three clean lines, got %q", output)
		}
		status := strings.Index(lines[0], "STATUS")
		for _, line := range lines[1:] {
			if before, _, _ := strings.Cut(line, "completed"); columns >= 30 && runewidth.StringWidth(before) != status {
				t.Errorf("at %d columns, the status is out of line:\n%s\n%s", columns, lines[0], line)
			}
		}
	}
	if piped := w.Tasks(t, "ls").Stdout; strings.ContainsAny(piped, "…\x1b") {
		t.Errorf("cut or coloured off a terminal: %q", piped)
	}
}

func TestColour(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--wait", "--", "true")
	inTerminal(t, w, 80, "ls").await("\x1b\\[32mcompleted")
	w.Env = append(w.Env, "NO_COLOR=1")
	if output := inTerminal(t, w, 80, "ls").end(0); strings.Contains(output, "\x1b") {
		t.Errorf("coloured under NO_COLOR: %q", output)
	}
}

func TestHelpWraps(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	for _, page := range commands.Definition().Manual() {
		output := inTerminal(t, w, 60, append(strings.Fields(page.Name)[1:], "--help")...).end(0)
		prose, examples, _ := strings.Cut(output, "Examples:")
		visibleLines(t, prose, 60)
		if !strings.Contains(examples, "tasks ") {
			t.Errorf("%s has no example", page.Name)
		}
	}
}

func TestEverydayHelpFitsOneScreen(t *testing.T) {
	t.Parallel()
	const columns, rows = 60, 24
	w := harness.NewWorld(t)
	for _, verb := range []string{"run", "each", "edit"} {
		page := textutil.PlainText(inTerminal(t, w, columns, verb, "--help").end(0))
		used := 1 // by the prompt that follows
		for line := range strings.Lines(page) {
			used += max(1, (runewidth.StringWidth(strings.TrimSuffix(line, "\n"))+columns-1)/columns)
		}
		if used > rows {
			t.Errorf("%s --help takes %d rows:\n%s", verb, used, page)
		}
	}
}

func TestWatch(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]struct {
		leave func(*session)
		code  int
	}{
		"q":      {func(s *session) { _, _ = s.master.WriteString("q") }, 0},
		"Ctrl-C": {func(s *session) { _, _ = s.master.WriteString("\x03") }, 130},
		"TERM":   {func(s *session) { _ = s.cmd.Process.Signal(syscall.SIGTERM) }, 143},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.NewWorld(t)
			s := inTerminal(t, w, 160, "ls", "--watch")
			s.await("0 active")
			w.Tasks(t, "run", "-d", strings.Repeat("wide ", 15)+"end", "--", "sleep", "1000")
			s.await("running.*wide end")
			if err := proc.SetTerminalSize(s.master, 60, 24); err != nil {
				t.Fatal(err)
			}
			s.await("…")
			way.leave(s)
			output := s.end(way.code)
			visibleLines(t, output[strings.LastIndex(output, "\x1b[H"):], 60)
			if strings.Contains(output, "\x1b[2J") || !strings.HasSuffix(output, "\x1b[?25h\x1b[?1049l") {
				t.Errorf("the screen was cleared, or not given back: %q", output)
			}
			expectCooked(t, s.master)
		})
	}
}

// expectCooked relies on this: making a raw terminal raw changes nothing.
func expectCooked(t *testing.T, terminal *os.File) {
	t.Helper()
	before, err := term.MakeRaw(int(terminal.Fd()))
	if err != nil {
		t.Skipf("the modes of a closed terminal cannot be read: %v", err)
	}
	if raw, _ := term.GetState(int(terminal.Fd())); *raw == *before {
		t.Error("the terminal was left raw")
	}
}

func TestWatchStreamsChangesOffATerminal(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	s := &session{t: t, cmd: w.Command(t.Context(), "ls", "--watch", "--field", "total")}
	s.cmd.Stdout = s
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.cmd.Wait() })
	s.await(`^0\n$`)
	w.Tasks(t, "run", "--", "sleep", "1000")
	s.await(`^0\n1\n`)
}

func TestWaitShowsATasksOwnProgress(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--name", "build", "-i", "-c", `tasks emit turn.progress '{"message":"linking","done":3,"total":4}'; read go`)
	s := inTerminal(t, w, 80, "wait", "build")
	s.await("█.*build running .*3/4 linking")
	w.Tasks(t, "msg", "build", "on")
	if output := s.end(0); !strings.HasSuffix(output, "\r\x1b[K") {
		t.Errorf("the line was not erased: %q", output)
	}
}

func TestEachKeepsProgressApartFromOutput(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	s := inTerminal(t, w, 60, "each", "-j1", "-i", "--id", "{}", "-c", "read go; printf 'no newline after {}'", ":::", "a", "b")
	for done, id := range []string{"a", "b"} {
		s.await(strconv.Itoa(done) + "/2 done, 1 running")
		w.Tasks(t, "msg", id, "on")
	}
	lines := visibleLines(t, s.end(0), 60)
	if len(lines) != 3 || lines[0] != "no newline after a" || lines[1] != "no newline after b" || !strings.HasPrefix(lines[2], "tasks: 2 completed") {
		t.Errorf("want two outputs and the counts, got %q", lines)
	}
}

func TestEachShowsNoProgressOverWhatIsTyped(t *testing.T) {
	t.Parallel()
	s := inTerminal(t, harness.NewWorld(t), 80, "each", "--", "sleep")
	if _, err := s.master.WriteString("1\n\x04"); err != nil {
		t.Fatal(err)
	}
	if output := s.end(0); strings.Contains(output, " done") {
		t.Errorf("progress was shown: %q", output)
	}
}

func TestBatchShowsProgress(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	batch := "true\nexit 3\n" + `{"id":"slow","interactive":true,"command":"read go"}` + "\ntrue\n"
	if err := os.WriteFile(filepath.Join(w.Dir, "jobs"), []byte(batch), 0o600); err != nil {
		t.Fatal(err)
	}
	s := inTerminal(t, w, 60, "run", "--queue", "serial", "--batch", "jobs", "--wait")
	s.await("2/4 done, 1 failed, 1 running")
	w.Tasks(t, "msg", "slow", "on")
	lines := visibleLines(t, s.end(3), 80)
	if len(lines) != 7 || !strings.HasPrefix(lines[4], "tasks: task ") || slices.ContainsFunc(lines, regexp.MustCompile("done").MatchString) {
		t.Errorf("want four ids, the failure and the counts, got %q", lines)
	}
}
