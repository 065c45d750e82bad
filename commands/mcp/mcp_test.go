package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/tools/e2e/harness"
)

func TestEveryTool(t *testing.T) {
	t.Parallel()
	c := connect(t, harness.NewWorld(t))
	if len(c.schemas) != 8 {
		t.Errorf("there are %d tools", len(c.schemas))
	}
	c.expect("task_status", `{}`, "@this", `{"tasks":[],"total":0,"active":0,"more":false}`)
	c.expect("task_wait", `{}`, "@this", `{"tasks":[],"timed_out":false}`)

	const run = `{"id":"echo","command":["sh","-c","echo $WORD; cat"],"env":{"WORD":"up"},"interactive":true,"meta":{"k":"v"}}`
	c.expect("task_run", run, "[status,admission]", `["running","admitted"]`)
	c.expect("task_run", run, "admission", "replayed")
	c.expect("task_wait", `{"task_id":"echo","until_output":"^up$"}`, "[ready,tasks.0.status]", `[true,"running"]`)
	c.expect("task_wait", `{"task_id":"echo","timeout":0.01}`, "[timed_out,tasks.0.status]", `[true,"running"]`)
	c.expect("task_message", `{"task_id":"echo","text":"one","eof":true}`, "seq", "2")
	c.expect("task_wait", `{"task_ids":["echo"],"timeout":"1h"}`, "[timed_out,tasks.0.result.exit_code]", `[false,0]`)
	c.expect("task_output", `{"task_id":"echo","max_bytes":3,"since":0}`, "[output,next_cursor,truncated]", `["up\n",3,true]`)
	c.expect("task_output", `{"task_id":"echo","tail":1}`, "output", "one\n")

	const resume = `{"task_id":"echo","id":"again","text":"two"}`
	c.expect("task_resume", resume, "[resumed_from,admission]", `["echo","admitted"]`)
	c.expect("task_resume", resume, "admission", "replayed")
	c.expect("task_wait", `{"task_id":"again","until_output":"two"}`, "ready", "true")
	c.expect("task_status", `{"task_id":" ","status":["running"],"meta":{"k":"v"}}`, "tasks.#.task_id", `["again"]`)
	c.expect("task_cancel", `{"task_id":"again"}`, "cancelled_ids", `["again"]`)
	c.expect("task_status", `{"task_id":"again"}`, "[status,stop.requested_by]", `["cancelled","mcp"]`)
	c.expect("task_cancel", `{"task_id":"again","if_active":true}`, "cancelled", "false")
}

func TestAnswersAreTheCommandLines(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	c := connect(t, w)
	const result = `{"version":1,"type":"turn.result","payload":{"status":"succeeded","output":"<é>","structured":[9007199254740993],"artifacts":["a",{}],"usage":{}}}`
	c.call("task_run", fmt.Sprintf(`{"id":"a","agent":"envelope","command":["cat"],"prompt":%q}`, result))
	c.expect("task_wait", `{}`, "tasks.0.result.structured", "[9007199254740993]")
	for _, pair := range [][3]string{
		{"task_status", `{"task_id":"a"}`, "status a"},
		{"task_status", `{}`, "ls"},
		{"task_output", `{"task_id":"a"}`, "output a"},
		{"task_output", `{"task_id":"a","raw":true}`, "output a --raw"},
		{"task_output", `{"task_id":"b"}`, "output b"},
	} {
		got, _ := c.try(pair[0], pair[1])
		if want := w.Try(strings.Fields(pair[2] + " --json")...).Stdout; got.Raw+"\n" != want {
			t.Errorf("%s %s gives\n%s\nbut tasks %s gives\n%s", pair[0], pair[1], got.Raw, pair[2], want)
		}
	}
}

func TestFailuresAreResults(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--wait", "--id", "done", "true")
	c := connect(t, w)
	for _, f := range [][4]string{
		{"task_run", `{}`, "invalid_input", "command is required"},
		{"task_run", `{"command":"make test"}`, "invalid_input", "command holds a JSON string"},
		{"task_run", `{"cmd":["true"]}`, "invalid_input", "the arguments are command, id,"},
		{"task_run", `{"command":["true"],"id":""}`, "invalid_input", "blank"},
		{"task_run", `{"command":["true"],"timeout":"soon"}`, "invalid_input", "not a duration"},
		{"task_run", `{"command":["true"],"env":{"A=B":""}}`, "invalid_input", "env"},
		{"task_run", `{"command":["false"],"id":"done"}`, "refused", "another command"},
		{"task_run", `{"command":["no-such-program"]}`, "command_not_found", "no-such-program"},
		{"task_status", `{"status":["lost"]}`, "invalid_input", "queued, running"},
		{"task_status", `{"task_id":"nobody"}`, "unknown_task", "nobody"},
		{"task_output", `{}`, "invalid_input", "task_id is required"},
		{"task_output", `{"task_id":"done","tail":-1}`, "invalid_input", "negative"},
		{"task_wait", `{"task_id":""}`, "invalid_input", "blank"},
		{"task_wait", `{"until_port":80}`, "invalid_input", "exactly one task"},
		{"task_cancel", `{"task_id":null}`, "invalid_input", "task_id is required"},
		{"task_cancel", `{"task_id":" "}`, "invalid_input", "blank"},
		{"task_cancel", `{"task_id":"done"}`, "refused", "already finished (completed)"},
		{"task_message", `{"task_id":"done"}`, "invalid_input", "text is required"},
		{"task_message", `{"task_id":"done","text":"hello"}`, "refused", "resume"},
	} {
		document, failed := c.try(f[0], f[1])
		if !failed || document.Get("error.code").Str != f[2] || !strings.Contains(document.Get("error.message").Str, f[3]) {
			t.Errorf("%s %s: got %s, want %s with %q", f[0], f[1], document.Raw, f[2], f[3])
		}
	}
	c.expect("task_status", `{}`, "total", "1")
}

func TestOneOwner(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "theirs", "sleep", "1000")
	c := connect(t, w, "--owner", "me")
	c.expect("task_status", `{}`, "[total,active]", "[0,0]")
	for _, tool := range []string{"task_status", "task_output", "task_wait", "task_cancel", "task_resume"} {
		if document, _ := c.try(tool, `{"task_id":"theirs"}`); document.Get("error.code").Str != "unknown_task" {
			t.Errorf("%s: %s", tool, document.Raw)
		}
	}
	c.expect("task_run", `{"id":"theirs","command":["true"]}`, "[owner,admission]", `["me","admitted"]`)
}

func TestTasksOutliveTheServer(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	for id, end := range map[string]func(*client){
		"closed": func(c *client) { c.check(c.session.Close()) },
		"killed": func(c *client) { c.check(c.server.Process.Kill()); _ = c.session.Close() },
	} {
		c := connect(t, w)
		c.call("task_run", fmt.Sprintf(`{"id":%q,"command":["tasks","recv","--wait"]}`, id))
		end(c)
		w.Tasks(t, "msg", id, "still here")
		if got := w.Tasks(t, "wait", id, "--json").Field("tasks.0.result.output").Str; got != "still here\n" {
			t.Errorf("%s: the task printed %q", id, got)
		}
	}
}

func TestTasksCanBeBound(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	session := exec.Command("sleep", "1000")
	if err := session.Start(); err != nil {
		t.Fatal(err)
	}
	end := func() { _, _ = session.Process.Kill(), session.Wait() }
	defer end()
	w.Env = append(w.Env, fmt.Sprint("TASKS_BIND_PID=", session.Process.Pid))
	c := connect(t, w)
	c.call("task_run", `{"command":["sleep","1000"]}`)
	end()
	c.expect("task_wait", `{}`, "tasks.0.result.shutdown_origin", "session")
}

func TestEachCallReconciles(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	c := connect(t, w)
	c.call("task_run", `{"id":"first","queue":"one","command":["sh","-c","echo up; sleep 1000"]}`)
	c.expect("task_run", `{"id":"second","queue":"one","command":["true"]}`, "status", "queued")
	c.call("task_wait", `{"task_id":"first","until_output":"up"}`)
	var supervisor int
	if !harness.Eventually(func() bool {
		supervisor = int(c.call("task_status", `{"task_id":"first"}`).Get("supervisor_pid").Int())
		return supervisor != 0
	}) {
		t.Fatal("the task names no supervisor")
	}
	c.check(w.Kill(supervisor))
	// Nothing but the server is there to notice the loss, and it is asked only of the other task.
	if !harness.Eventually(func() bool { return c.call("task_status", `{"task_id":"second"}`).Get("status").Str == "completed" }) {
		t.Fatal("the lost task's slot was never freed")
	}
	c.expect("task_status", `{"task_id":"first"}`, "result.error.code", "worker_lost")
}

func TestConcurrentCallsLeaveNoZombies(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	c := connect(t, harness.NewWorld(t))
	var calls sync.WaitGroup
	for i := range 20 {
		calls.Go(func() {
			arguments := fmt.Sprintf(`{"id":"t%d","command":["true"]}`, i/2)
			if result, err := c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "task_run", Arguments: json.RawMessage(arguments)}); err != nil || result.IsError {
				t.Errorf("%s: %+v, %v", arguments, result, err)
			}
		})
	}
	calls.Wait()
	c.expect("task_wait", `{}`, `[tasks.#,tasks.#(status=="completed")#|#]`, "[10,10]")
	var children string
	if !harness.Eventually(func() bool { children = childrenOf(c.server.Process.Pid); return children == "" }) {
		t.Errorf("the server still has the children %s", children)
	}
}

// childrenOf lists a process's children, dead or alive.
func childrenOf(pid int) (children string) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		children += string(text)
	}
	return children
}

func TestWaitReportsProgress(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "job", "-c", `tasks recv --wait; tasks emit turn.progress '{"message":"linking"}'; tasks recv --wait`)
	c := connect(t, w)
	wait := &sdk.CallToolParams{Name: "task_wait"}
	wait.SetProgressToken("token")
	done := make(chan error, 1)
	go func() {
		_, err := c.session.CallTool(t.Context(), wait)
		done <- err
	}()
	for i, want := range []string{"job: running", "job: linking"} {
		select {
		case got := <-c.progress:
			if got.Message != want || got.Progress != float64(i+1) || got.ProgressToken != "token" {
				t.Errorf("got %+v, want %s", got, want)
			}
		case err := <-done:
			t.Fatalf("the wait ended early: %v", err)
		}
		c.call("task_message", `{"task_id":"job","text":"go on"}`)
	}
	c.check(<-done)
}

func TestABadRootStopsTheServer(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	if err := os.WriteFile(filepath.Join(w.Dir, "notes.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if outcome := w.Try("mcp", "--dir", w.Dir); outcome.Code != 64 || outcome.Stdout != "" {
		t.Errorf("%+v", outcome)
	}
}
