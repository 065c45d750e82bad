package mcp_test

import (
	"testing"

	"tasks/tools/e2e/harness"
)

func TestSearchAndReadinessNotes(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "job", "--wait", "printf", `a\nb\n\033[1mKilled\033[0m\nc\nd\n`)
	w.Tasks(t, "run", "--id", "mute", "sleep", "1000")
	c := connect(t, w)
	c.expect("task_output", `{"task_id":"job","grep":"CUDA|Killed","context":1}`, "output", "b\nKilled\nc\n")
	c.expect("task_output", `{"task_id":"job","grep":"^a","timestamps":true}`, `[output].#(%"2*T*:*:*.* a*")#|#`, "1")
	for _, arguments := range []string{`"grep":"("`, `"context":1`, `"grep":"a","context":1001`} {
		if document, _ := c.try("task_output", `{"task_id":"job",`+arguments+`}`); document.Get("error.code").Str != "invalid_input" {
			t.Errorf("%s gives %s", arguments, document.Raw)
		}
	}
	c.expect("task_wait", `{"task_id":"mute","until_output":"up","timeout":"20ms"}`, `notes.#(%"*--tty*")#|#`, "1")
}

func TestWaitingForATasksOwnReadiness(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	c.expect("task_run", `{"id":"web","command":["sh","-c","echo up; sleep 1000"],"restart":"always","ready_output":"up"}`, "restart", "always")
	c.expect("task_wait", `{"task_id":"web","until_ready":true}`, "[ready,tasks.0.ready]", "[true,true]")
}
