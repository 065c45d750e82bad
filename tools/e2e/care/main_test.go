package care

import (
	"os"
	"testing"

	"tasks/tools/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// expect checks gjson paths of a task's status, given as pairs of path and value.
func expect(t *testing.T, w *harness.World, id string, pairs ...string) {
	t.Helper()
	status := w.Tasks(t, "status", id, "--json")
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if got := status.Field(pairs[0]).String(); got != pairs[1] {
			t.Errorf("%s of task %s is %q, want %q", pairs[0], id, got, pairs[1])
		}
	}
}
