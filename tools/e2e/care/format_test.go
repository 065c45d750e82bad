package care

import (
	"os"
	"path/filepath"
	"testing"

	"tasks/tools/e2e/harness"
)

// TestFormat1 opens a root as the first release left it, on another machine. Every later
// release must pass this test with the fixture as it is.
func TestFormat1(t *testing.T) {
	t.Parallel()
	// The journal could rebuild the other files, and the records the index, so each is tried without.
	for name, without := range map[string][]string{"whole": nil, "files": {"journal"}, "records": {"journal", "index"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.NewWorld(t)
			if err := os.CopyFS(w.Root, os.DirFS("../../../testdata/format1/root")); err != nil {
				t.Fatal(err)
			}
			if err := os.Chmod(w.Root, 0o700); err != nil {
				t.Fatal(err)
			}
			for _, path := range without {
				if err := os.RemoveAll(filepath.Join(w.Root, path)); err != nil {
					t.Fatal(err)
				}
			}
			checkFormat1(t, w)
		})
	}
}

func checkFormat1(t *testing.T, w *harness.World) {
	prints := func(want string, args ...string) {
		t.Helper()
		if got := w.Tasks(t, args...); got.Stdout != want || got.Stderr != "" {
			t.Errorf("tasks %v printed %q and %q, want %q", args, got.Stdout, got.Stderr, want)
		}
	}
	prints("queued\nrunning\ncancelled\nfailed\ncompleted\n", "ls", "-q")
	prints("completed\n", "ls", "-q", "--meta", "branch=main")
	prints("out\nerr\n", "output", "build")
	prints("err\n", "output", "build", "--stderr")
	prints("the answer\n", "output", "--owner", "Team A", "Agent")
	prints("5s\n", "config", "grace")
	expect(t, w, "build", "task_id", "completed", "status", "completed", "description", "a café", "result.exit_code", "0")
	expect(t, w, "failed", "status", "failed", "attempt", "2", "result.exit_code", "7", "result.error.code", "exit_status")
	expect(t, w, "cancelled", "status", "cancelled", "stop.requested_by", "user", "result.shutdown_origin", "targeted")
	expect(t, w, "running", "status", "failed", "result.error.code", "worker_lost", "result.undelivered_messages", "1")
	expect(t, w, "queued", "status", "queued", "queue", "gpu", "priority", "3")

	w.Tasks(t, "queue", "start", "gpu")
	w.Tasks(t, "wait", "queued")
	prints("inherited given 0 \xff\n", "output", "queued")
}
