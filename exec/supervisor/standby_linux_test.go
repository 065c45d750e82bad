package supervisor_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/tools/e2e/harness"
)

func TestStandbyToldToExitTakesNoTask(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "queue", "set", "default", "--slots", "2") // a standby needs a root
	lock := lockRoot(t, w)
	submitted := inBackground(w, "run", "--id", "late", "--", "sleep", "0.1")
	standby := awaitStandby(t, w)

	must(t, proc.Signal(standby, syscall.SIGTERM))
	await(t, "the standby to exit", func() bool { return !proc.Alive(standby) })
	must(t, lock.Close())

	if run := submitted(); run.Code != 0 {
		t.Fatalf("run: %+v", run)
	}
	expectOutcome(t, w, "late", completed)
}

// awaitStandby returns one that has named itself, which it does once it handles signals.
func awaitStandby(t *testing.T, w *harness.World) (standby task.Process) {
	t.Helper()
	read := func(p task.Process, name string) string {
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID, name)) // one that has gone has none
		return string(data)
	}
	await(t, "a standby", func() bool {
		for _, p := range w.Processes() {
			if strings.Contains(read(p, "cmdline"), engine.StandbyFlag) && read(p, "comm") == "tasks\n" {
				standby = p
				return true
			}
		}
		return false
	})
	return standby
}
