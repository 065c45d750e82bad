package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

// submitLines runs a batch of n tasks in a queue. line gives that of each.
func submitLines(t *testing.T, w *harness.World, queue string, n int, line func(i int) string) {
	t.Helper()
	var batch strings.Builder
	for i := range n {
		batch.WriteString(line(i) + "\n")
	}
	path := filepath.Join(w.Dir, "batch")
	if err := os.WriteFile(path, []byte(batch.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	w.Tasks(t, "run", "--queue", queue, "--batch", path)
}

func expectCount(t *testing.T, w *harness.World, status string, want int) {
	t.Helper()
	list := w.Tasks(t, "ls", "--all", "--json")
	if got := list.Field(`tasks.#(status=="` + status + `")#|#`).Int(); got != int64(want) {
		t.Errorf("%d tasks are %s, want %d", got, status, want)
	}
}

func TestManyRunningTasksEndTogether(t *testing.T) {
	const n = 100
	w := harness.NewWorld(t)
	w.Tasks(t, "queue", "set", "wide", "--slots", strconv.Itoa(n))
	submitLines(t, w, "wide", n, func(int) string { return "exec sleep 1000" })
	if got := w.Tasks(t, "cancel", "--all", "--force", "--json"); got.Field("persistence_warning").Exists() {
		t.Errorf("a busy lock is no failure to store: %s", got.Stdout)
	}
	expectCount(t, w, "cancelled", n)
}

func TestTaskWithAsManyDependenciesAsAllowed(t *testing.T) {
	const n = 1000
	w := harness.NewWorld(t)
	w.Tasks(t, "queue", "set", "held", "--slots", "1")
	w.Tasks(t, "queue", "pause", "held")
	submitLines(t, w, "held", n, func(i int) string { return fmt.Sprintf(`{"id":"d%d","command":["true"]}`, i) })
	var ids, afterAll []string
	for i := range n {
		ids = append(ids, fmt.Sprint("d", i))
		afterAll = append(afterAll, "--after-any="+ids[i])
	}
	runAfterAll := func(id string) { w.Tasks(t, append([]string{"run", "--id", id, "-c", "true"}, afterAll...)...) }

	runAfterAll("early")
	w.Tasks(t, append([]string{"cancel"}, ids[:n-1]...)...)
	if got := w.Tasks(t, "status", "early", "--field", "waiting_for").ID(); !strings.Contains(got, ids[n-1]) {
		t.Errorf("with one dependency left it waits for %q", got)
	}
	w.Tasks(t, "queue", "start", "held")
	w.Tasks(t, "wait", "early")
	runAfterAll("late")
	w.Tasks(t, "wait", "late")
	expectCount(t, w, "completed", 3)
}
