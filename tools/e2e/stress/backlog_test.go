package stress

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"tasks/exec/proc"
	"tasks/tools/e2e/harness"
)

var backlog = flag.Int("backlog", 260, "how many tasks to queue")

func TestQueuedTasksCostNoProcessAndNoCPU(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it counts processes in /proc")
	}
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "blocker", "--queue", "line", "--", "sleep", "1000")
	jobs := strings.Repeat(`{"command": ["true"]}`+"\n", *backlog)
	if err := os.WriteFile(filepath.Join(w.Dir, "jobs"), []byte(jobs), 0o600); err != nil {
		t.Fatal(err)
	}
	w.Tasks(t, "run", "--queue", "line", "--batch", "jobs")
	expectIdle(t, w, 3, "the blocker, its supervisor, and one launcher for all the rest")

	// However many wait on a time or a process, they share that launcher.
	for _, watch := range []string{"--delay=1h", "--queue-timeout=1h", fmt.Sprint("--bind-pid=", os.Getpid())} {
		w.Tasks(t, "run", "--owner", "timed", "--queue", "line", watch, "--", "true")
	}
	expectIdle(t, w, 3, "the same three")
	w.Tasks(t, "cancel", "--all", "--owner", "timed")
	expectIdle(t, w, 3, "still the same three")

	w.Tasks(t, "cancel", "blocker")
	if outcome := harness.Finish(w.Command(t.Context(), "wait")); outcome.Code != 0 {
		t.Fatalf("wait: exit code %d: %s", outcome.Code, outcome.Stderr)
	}
	if completed := strings.Count(w.Tasks(t, "ls", "-q", "--status", "completed").Stdout, "\n"); completed != *backlog {
		t.Errorf("%d of %d tasks completed", completed, *backlog)
	}
	expectIdle(t, w, 0, "none, once the queue has drained")
}

func TestTheNextCommandReplacesAKilledLauncher(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it finds the launcher in /proc")
	}
	w := harness.NewWorld(t)
	session := exec.CommandContext(t.Context(), "sleep", "1000")
	if err := session.Start(); err != nil {
		t.Fatal(err)
	}
	w.Tasks(t, "run", "--id", "job", "--delay", "1h", "--bind-pid", strconv.Itoa(session.Process.Pid), "--on-finish", "touch dropped", "--", "true")
	expectIdle(t, w, 1, "the launcher")
	if err := proc.Signal(w.Processes()[0], syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	replaced := func() bool { return w.Try("queue", "ls").Code == 0 && len(w.Processes()) == 1 }
	expectIdle(t, w, 0, "none")
	if !harness.Eventually(replaced) {
		t.Fatal("no launcher took its place")
	}

	_ = session.Process.Kill()
	_ = session.Wait()
	if !harness.Eventually(func() bool { _, err := os.Stat(filepath.Join(w.Dir, "dropped")); return err == nil }) {
		t.Error("the new launcher did not see the bound process end")
	}
}

// expectIdle waits until there are just so many processes, and none of them wakes for a while.
func expectIdle(t *testing.T, w *harness.World, want int, which string) {
	t.Helper()
	if !harness.Eventually(func() bool { return len(w.Processes()) == want }) {
		t.Fatalf("there are %d processes, want %d: %s", len(w.Processes()), want, which)
	}
	asleep := func() bool {
		before := contextSwitches(w)
		time.Sleep(150 * time.Millisecond)
		return contextSwitches(w) == before
	}
	if !harness.Eventually(asleep) {
		t.Errorf("%s keep waking", which)
	}
}

// contextSwitches changes whenever a thread of the world's processes has run.
func contextSwitches(w *harness.World) string {
	var counts strings.Builder
	for _, p := range w.Processes() {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.PID))
		for _, thread := range threads {
			status, _ := os.ReadFile(thread)
			for line := range strings.Lines(string(status)) {
				if strings.Contains(line, "ctxt_switches") {
					counts.WriteString(line)
				}
			}
		}
	}
	return counts.String()
}
