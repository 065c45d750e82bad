package mcp_test

import (
	"testing"

	"tasks/tools/e2e/harness"
)

func TestSets(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	c.call("task_run", `{"id":"a","command":["sleep","1000"],"queue":"q","group":"g"}`)
	c.call("task_run", `{"id":"b","command":["true"],"queue":"q"}`)
	c.call("task_run", `{"id":"c","command":["true"],"group":"g","cwd":"/"}`)
	c.expect("task_status", `{"task_id":"@"}`, "[task_id,group]", `["c","g"]`)
	c.expect("task_status", `{"group":"g","newer_than":"1h"}`, "tasks.#.task_id", `["c","a"]`)
	c.expect("task_status", `{"here":true,"active":true}`, "tasks.#.task_id", `["b","a"]`)
	c.expect("task_cancel", `{"queue":"q","dry_run":true}`, "[cancelled,cancelled_ids]", `[false,["a","b"]]`)
	c.expect("task_cancel", `{"queue":"q"}`, "[cancelled,cancelled_ids]", `[true,["a","b"]]`)
	c.expect("task_wait", `{"group":"g"}`, "tasks.#.status", `["cancelled","completed"]`)
	c.expect("task_wait", `{"queue":"none"}`, "tasks", `[]`)
	for _, arguments := range []string{`{"queue":"","status":[],"meta":{}}`, `{"task_id":"a","queue":"q"}`} {
		if answer, failed := c.try("task_cancel", arguments); !failed || answer.Get("error.code").Str != "invalid_input" {
			t.Errorf("task_cancel %s gave %s", arguments, answer.Raw)
		}
	}
}
