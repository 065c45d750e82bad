package mcp_test

import (
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

func TestErrorsNameArguments(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	c.call("task_run", `{"id":"taken","command":["true","--name"]}`)
	c.call("task_wait", `{"task_id":"taken"}`)
	for arguments, want := range map[string]string{
		`"parent":"taken","no_parent":true`: "parent and no_parent contradict each other",
		`"delay":5,"at":"18:30"`:            "delay and at both say when to start",
		`"delay":5,"queue_timeout":1`:       "its queue_timeout would pass before its start time; queue_timeout counts",
		`"delay":5,"no_queue":true`:         "without no_queue it waits",
		`"prompt":"x"`:                      "prompt, model and attach need an agent",
		`"agent":"claude"`:                  "add prompt or prompt_file",
		`"agent":"envelope","allow":"edit"`: "takes no allow edit; pass its own flags in command",
		`"agent":"envelope","tty":true`:     "tty cannot be combined with stdin or agent",
		`"lease_ttl":5`:                     "lease_ttl needs a lease",
		`"bind_pid":2147483647`:             "check bind_pid and",
		`"after":["nobody"]`:                "task_status with no task_id lists your tasks",
		`"id":"taken","env":{"A":"b"}`:      "other env values: true --name (in", // a user's text stays as it is
		`"id":"taken","cwd":"/"`:            "; choose another id",
		`"cwd":"/no such --cwd"`:            `cannot run in "/no such --cwd"`,
	} {
		document, failed := c.try("task_run", `{"command":["true","--name"],`+arguments+`}`)
		if !failed || !strings.Contains(document.Get("error.message").Str, want) {
			t.Errorf("%s: got %s, want %q", arguments, document.Raw, want)
		}
	}
}

func TestErrorsOfCancelNameArguments(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	c.call("task_run", `{"id":"done","command":["true"]}`)
	c.call("task_wait", `{"task_id":"done"}`)
	for arguments, want := range map[string]string{
		`{"task_id":"done"}`:                  "; if_active makes that no error",
		`{"task_id":"done","queue":"q"}`:      "such as status and queue",
		`{"active":true,"status":["failed"]}`: "active rules out a final status",
	} {
		document, failed := c.try("task_cancel", arguments)
		if !failed || !strings.Contains(document.Get("error.message").Str, want) {
			t.Errorf("%s: got %s, want %q", arguments, document.Raw, want)
		}
	}
}

func TestErrorsOfEveryToolNameArguments(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	c.call("task_run", `{"id":"a","command":["sleep","1000"]}`)
	for _, call := range []struct{ tool, arguments, want string }{
		{"task_run", `{"command":["echo hi"]}`, `["sh","-c",LINE] where LINE is 'echo hi'`},
		{"task_run", `{"agent":"acp","prompt":"x"}`, `give it in command, as in ["gemini","--acp"]`},
		{"task_status", `{"status":"failed"}`, "^status must be an array"},
		{"task_output", `{"max_bytes":"x"}`, "^max_bytes holds a JSON string"},
		{"task_output", `{"task_id":"a","screen":true}`, "run it with tty"},
		{"task_cancel", `{"task_id":"a","grace":"x"}`, `^grace: "x" is not a duration`},
		{"task_message", `{"task_id":"a","eof":true}`, "run it with interactive"},
	} {
		document, failed := c.try(call.tool, call.arguments)
		if !failed || document.Get("error.code").Str == "storage" || !strings.Contains("^"+document.Get("error.message").Str, call.want) {
			t.Errorf("%s %s: got %s, want %q", call.tool, call.arguments, document.Raw, call.want)
		}
	}
	c.call("task_cancel", `{"task_id":"a"}`)
}
