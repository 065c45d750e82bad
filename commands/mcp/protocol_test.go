package mcp_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tasks/tools/e2e/harness"
)

func TestPageSize(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	c := connect(t, w, "--page-size", "4")
	c.call("task_run", `{"id":"a","command":["printf","one\\ntwo\\n"]}`)
	c.call("task_wait", `{"task_id":"a"}`)
	c.expect("task_output", `{"task_id":"a","since":0}`, "output", "one\n")
	c.expect("task_output", `{"task_id":"a","max_bytes":1e2}`, "output", "one\ntwo\n")
	c.expect("task_output", `{"task_id":"a","tail":1.0}`, "output", "two\n")
	if document, failed := c.try("task_output", `{"task_id":"a","tail":1.5}`); !failed {
		t.Errorf("half a line: %s", document.Raw)
	}
	for _, size := range []string{"0", "2MiB"} {
		if refusal := w.Try("mcp", "--page-size", size); refusal.Code != 64 {
			t.Errorf("--page-size %s: exit code %d", size, refusal.Code)
		}
	}
	for tool, err := range c.session.Tools(t.Context(), nil) {
		c.check(err)
		if tool.Name == "task_output" && tool.Annotations.ReadOnlyHint {
			t.Error("task_output moves a cursor, yet is marked read-only")
		}
	}
}

// wire is a session on revision 2026-07-28 that shows every line, as no SDK would.
type wire struct {
	t   *testing.T
	in  io.WriteCloser
	out *bufio.Scanner
}

func dial(t *testing.T, w *harness.World) *wire {
	ctx, cancel := harness.WithTimeout(context.Background())
	server := w.Command(ctx, "mcp")
	in, err := server.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer cancel()
		_ = in.Close() // the test may have done so
		if err := server.Wait(); err != nil {
			t.Error(err)
		}
	})
	return &wire{t, in, bufio.NewScanner(out)}
}

func (w *wire) write(line string) {
	if _, err := fmt.Fprintln(w.in, line); err != nil {
		w.t.Fatal(err)
	}
}

// The capabilities of a client.
const (
	plainClient = `{}`
	tasksClient = `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`
)

func (w *wire) send(id, capabilities, method, params string) {
	meta := `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":` + capabilities
	w.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%q,"method":%q,"params":{%s,"_meta":{%s}}}`, id, method, params, meta))
}

// ask expects the next line to be the answer.
func (w *wire) ask(capabilities, method, params string) gjson.Result {
	w.t.Helper()
	w.send("asked", capabilities, method, params)
	if !w.out.Scan() || gjson.Get(w.out.Text(), "id").Str != "asked" {
		w.t.Fatalf("%s %s: got %q", method, params, w.out.Text())
	}
	return gjson.Parse(w.out.Text())
}

// beginWait calls task_wait through the Tasks extension, for a task that is active.
func (w *wire) beginWait(id string) (params string) {
	w.t.Helper()
	answer := w.ask(tasksClient, "tools/call", fmt.Sprintf(`"name":"task_wait","arguments":{"task_id":%q}`, id))
	if answer.Get("result.[resultType,status]").Raw != `["task","working"]` {
		w.t.Fatalf("no handle to poll: %s", answer.Raw)
	}
	return `"taskId":` + answer.Get("result.taskId").Raw
}

// poll gets a handle's state until that holds a text, or the server's deadline fails the test.
func (w *wire) poll(params, text string) gjson.Result {
	w.t.Helper()
	for {
		if answer := w.ask(tasksClient, "tasks/get", params); strings.Contains(answer.Raw, text) {
			return answer
		}
	}
}

func TestCancelledRequestGetsNoAnswer(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "a", "-i", "--", "cat")
	c := dial(t, w)
	const wait = `"name":"task_wait","arguments":{"task_id":"a"%s}`
	c.send("dropped", plainClient, "tools/call", fmt.Sprintf(wait, ""))
	c.ask(plainClient, "tools/call", fmt.Sprintf(wait, `,"timeout":0.1`))
	c.write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"dropped"}}`)
	c.ask(plainClient, "tools/call", fmt.Sprintf(wait, `,"timeout":0.1`))
	w.Tasks(t, "msg", "a", "--eof")
	c.ask(plainClient, "tools/call", fmt.Sprintf(wait, ""))
}

func TestTasksExtension(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "a", "-i", "--", "cat")
	c := dial(t, w)
	expect := func(answer gjson.Result, path, want string) {
		t.Helper()
		if answer.Get(path).String() != want {
			t.Fatalf("%s is not %s in %s", path, want, answer.Raw)
		}
	}
	dropped := c.beginWait("a")
	kept := c.beginWait("a")
	c.poll(kept, `"statusMessage":"a: running"`)
	expect(c.ask(tasksClient, "tasks/cancel", dropped), "result.resultType", "complete")
	expect(c.ask(plainClient, "tasks/get", kept), "error.code", "-32021")
	expect(c.ask(tasksClient, "tasks/get", `"taskId":"a"`), "error.code", "-32602")

	w.Tasks(t, "msg", "a", "--eof")
	expect(c.poll(kept, `"completed"`), "result.result.structuredContent.tasks.0.status", "completed")
	c.ask(tasksClient, "tasks/cancel", kept)
	expect(c.ask(tasksClient, "tasks/get", kept), "result.status", "completed")
	expect(c.ask(tasksClient, "tasks/get", dropped), "result.status", "cancelled")
}

func TestAnOutcomeIsNewsUntilItIsFetched(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "dropped", "--hold", "--", "true")
	w.Tasks(t, "run", "--id", "fetched", "--after", "dropped", "--", "true")
	c := dial(t, w)
	c.beginWait("dropped")
	handle := c.beginWait("fetched")
	w.Tasks(t, "start", "dropped")
	c.poll(handle, `"completed"`)
	if news := w.Tasks(t, "updates").Stdout; !strings.Contains(news, "dropped") || strings.Contains(news, "fetched") {
		t.Errorf("updates: %s", news)
	}
}
