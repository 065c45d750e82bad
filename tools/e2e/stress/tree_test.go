package stress

import (
	"testing"

	"tasks/tools/e2e/harness"
)

// Every task starts children as fast as it can, so the cancel races many admissions.
func TestCancelOvertakesAGrowingTree(t *testing.T) {
	w := harness.NewWorld(t)
	w.Tasks(t, "queue", "set", "default", "--slots", "2")
	w.Tasks(t, "config", "max_depth", "3")
	const spawn = `while :; do tasks run -c "$SPAWN" || exec sleep 1000; done`
	w.Env = append(w.Env, "SPAWN="+spawn)
	w.Tasks(t, "run", "--id", "top", "-c", spawn)
	if !harness.Eventually(func() bool { return w.Tasks(t, "ls", "--limit", "1", "--json").Field("active").Int() >= 30 }) {
		t.Fatal("the tree did not grow")
	}

	count := w.Tasks(t, "cancel", "top", "--json").Field("cancelled_count").Int()
	list := w.Tasks(t, "ls", "--all", "--json")
	if cancelled := list.Field(`tasks.#(status=="cancelled")#|#`).Int(); cancelled != count || list.Field("total").Int() != count {
		t.Errorf("cancel counted %d tasks, and %d of %s are cancelled", count, cancelled, list.Field("total"))
	}
}
