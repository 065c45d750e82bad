package care

import (
	"os/exec"
	"testing"

	"tasks/exec/engine"
	"tasks/taskfs/task"
	"tasks/tools/e2e/harness"
)

// A reader may have a task's record from before its start, and find that its launcher has left.
func TestAStartedTasksSandboxIsNotCalledGone(t *testing.T) {
	if !harness.CanSandbox() {
		t.Skip("needs user namespaces")
	}
	t.Parallel()
	w := harness.NewWorld(t)
	submit := exec.Command("unshare", "-Uru", harness.Bin, "run", "--id", "a", "--hold", "--", "true")
	submit.Dir, submit.Env = w.Dir, w.Env
	if outcome := harness.Finish(submit); outcome.Code != 0 {
		t.Fatal(outcome.Stderr)
	}
	e, err := engine.Open(w.Root, nil)
	if err != nil {
		t.Fatal(err)
	}
	stale, err := e.Root().Load(task.KeyOf(task.DefaultOwner, "a"))
	if err != nil {
		t.Fatal(err)
	}
	stale.Release()
	w.Tasks(t, "start", "a")
	w.Tasks(t, "wait", "a")
	if !harness.Eventually(w.Quiet) {
		t.Fatal("the launcher stays")
	}

	explainer, err := e.WaitExplainer()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := explainer.Explain(stale), "its turn in queue default"; got != want {
		t.Errorf("it waits for %s, want %s", got, want)
	}
}
