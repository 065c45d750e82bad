package each

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tasks/exec/proc"
	"tasks/tools/e2e/harness"
)

// Each value comes twice, and each task enters itself in a ledger.
const values = 30

func sweep(t *testing.T, w *harness.World) *exec.Cmd {
	var input strings.Builder
	for i := range 2 * values {
		fmt.Fprintln(&input, i%values)
	}
	cmd := w.Command(t.Context(), "each", "--group", "sweep", "-j3", "-c", `echo "$TASKS_ID" >>ledger; echo {}`)
	cmd.Stdin = strings.NewReader(input.String())
	return cmd
}

func ledger(w *harness.World) []string {
	text, _ := os.ReadFile(filepath.Join(w.Dir, "ledger")) // it is missing until a task has run
	return strings.Fields(string(text))
}

// audit wants each item completed once, no task made for it after that, and no task run twice.
func audit(t *testing.T, w *harness.World) (tasks int) {
	t.Helper()
	completed, total := map[int64]bool{}, 0
	for _, task := range w.Tasks(t, "ls", "--all", "--group", "sweep", "--json").Field("tasks|@reverse").Array() {
		index := task.Get("index").Int()
		if completed[index] {
			t.Errorf("item %d had completed, and was tried again: %s", index, task)
		}
		completed[index] = task.Get("status").Str == "completed"
		total++
	}
	for index := range int64(2 * values) {
		if !completed[index+1] {
			t.Errorf("item %d did not complete", index+1)
		}
	}
	ran := map[string]bool{}
	for _, id := range ledger(w) {
		if ran[id] {
			t.Errorf("task %s ran twice", id)
		}
		ran[id] = true
	}
	if queues := w.Tasks(t, "queue", "ls", "--field", "queues.#.name").ID(); queues != `["default"]` {
		t.Errorf("queues left behind: %s", queues)
	}
	return total
}

func TestKilledAgainAndAgain(t *testing.T) {
	t.Parallel()
	w, d := harness.NewWorld(t), newDice()
	for mark := 0; mark < 2*values-10; mark += d.IntN(8) {
		caller := sweep(t, w)
		if err := caller.Start(); err != nil {
			t.Fatal(err)
		}
		if !harness.Eventually(func() bool { return len(ledger(w)) >= mark }) {
			t.Fatalf("only %d items ran", len(ledger(w)))
		}
		// The errors say only that a process had already gone.
		_ = caller.Process.Signal([]os.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGINT}[d.IntN(3)])
		if d.IntN(2) == 0 {
			for _, p := range w.Processes() {
				_ = proc.Signal(p, syscall.SIGKILL)
			}
		}
		_ = caller.Wait()
	}
	// A process that was sent KILL may hold its task a moment longer, and that run then reports the loss.
	if !harness.Eventually(func() bool { return harness.Finish(sweep(t, w)).Code == 0 }) {
		t.Fatal("the group never completed")
	}
	audit(t, w)
}

func TestCallersShareTheWork(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	outcomes := make(chan harness.Outcome)
	for range 3 {
		go func() { outcomes <- harness.Finish(sweep(t, w)) }()
	}
	for range 3 {
		if got := <-outcomes; got.Code != 0 {
			t.Errorf("%+v", got)
		}
	}
	if tasks := audit(t, w); tasks != 2*values || len(ledger(w)) != 2*values {
		t.Errorf("%d tasks and %d runs for %d items", tasks, len(ledger(w)), 2*values)
	}
}
