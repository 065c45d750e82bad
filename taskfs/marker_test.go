package taskfs

import (
	"testing"
	"time"

	"tasks/taskfs/task"
)

func TestAMarkedExitIsJudgedAsTheEndingWas(t *testing.T) {
	unfinished := task.Diagnosis{Unfinished: true}
	for name, end := range map[string]task.Ending{
		"success":              {Exit: task.Exited(0)},
		"an exit code":         {Exit: task.Exited(3), Diagnosis: unfinished},
		"a signal":             {Exit: task.Exit{Signal: 9}},
		"the tool's finding":   task.Endedf(task.CodeDependencyFailed, "no"),
		"a failed turn":        {Exit: task.Exited(0), Report: task.Report{Status: task.TurnFailed}},
		"a cancelled turn":     {Exit: task.Exited(0), Report: task.Report{Status: task.TurnCanceled}, Diagnosis: unfinished},
		"a turn left half way": {Exit: task.Exited(0), Diagnosis: unfinished},
	} {
		runtime := Runtime{Dir{path: t.TempDir()}}
		if err := runtime.MarkExit(end, time.Now()); err != nil {
			t.Fatal(err)
		}
		marked, _, found := runtime.MarkedExit()
		if got, want := marked.Status(nil), end.Status(nil); !found || got != want {
			t.Errorf("%s: the marker says %s, not %s", name, got, want)
		}
	}
}
