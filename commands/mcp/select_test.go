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

func TestOutputOfSet(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	c.call("task_run", `{"id":"a","command":["sh","-c","echo CUDA; echo one; false"],"group":"g"}`)
	c.call("task_run", `{"id":"b","command":["echo","two"],"group":"g"}`)
	c.call("task_wait", `{"group":"g"}`)
	c.expect("task_output", `{"status":["failed"],"grep":"CU"}`, "[tasks.#.output,more]", `[["CUDA\n"],false]`)
	c.expect("task_output", `{"group":"g","max_bytes":8}`, "tasks.#.output", `["one\n","two\n"]`)
	c.expect("task_output", `{"group":"none"}`, "tasks", `[]`)
	for _, arguments := range []string{`{"task_id":"a","group":"g"}`, `{"group":"g","since":0}`, `{"group":"g","new":true}`, `{"group":"g","screen":true}`} {
		if answer, failed := c.try("task_output", arguments); !failed || answer.Get("error.code").Str != "invalid_input" {
			t.Errorf("task_output %s gave %s", arguments, answer.Raw)
		}
	}
}

func TestBlankSelectorDoesNotWidenASet(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	c.call("task_run", `{"id":"a","command":["sleep","1000"]}`)
	for _, tool := range []string{"task_cancel", "task_wait"} {
		for _, arguments := range []string{`{"group":"","active":true}`, `{"queue":" ","active":true}`} {
			if answer, failed := c.try(tool, arguments); !failed || answer.Get("error.code").Str != "invalid_input" {
				t.Errorf("%s %s gave %s", tool, arguments, answer.Raw)
			}
		}
	}
	c.expect("task_status", `{"group":"","active":true}`, "tasks.#.task_id", `["a"]`)
	c.expect("task_cancel", `{"task_id":"a","group":""}`, "cancelled_ids", `["a"]`)
}
