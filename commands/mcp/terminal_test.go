package mcp_test

import (
	"testing"

	"tasks/tools/e2e/harness"
)

func TestScreenAndKeys(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "ask", "-t", "-c", `read name; printf '\033[H\033[2Jhello %s' "$name"`)
	c := connect(t, w)
	for _, call := range [][2]string{{"task_message", `"keys":"a","text":"b"`}, {"task_message", `"keys":" "`}, {"task_output", `"screen":true,"tail":1`}} {
		if document, _ := c.try(call[0], `{"task_id":"ask",`+call[1]+`}`); document.Get("error.code").Str != "invalid_input" {
			t.Errorf("%s gives %s", call, document.Raw)
		}
	}
	c.expect("task_message", `{"task_id":"ask","keys":"yox BSpace u Enter"}`, "task_id", "ask")
	w.Tasks(t, "wait", "ask")
	c.expect("task_output", `{"task_id":"ask","screen":true}`, "output", "hello you\n")
}
