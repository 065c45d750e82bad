package care

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
	"tasks/tools/e2e/harness"
)

// endless repeats its text for ever, so only a reader that stops at a limit returns.
type endless string

func (e endless) Read(buf []byte) (int, error) {
	return copy(buf, strings.Repeat(string(e), max(len(buf)/len(e), 1))), nil
}

// list is n items for a JSON array or object, each with its number in place of %d.
func list(format string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

// memoryBound is a few times the largest input that is held whole, a batch.
const memoryBound = 6 * task.MaxBatchBytes

func TestLimits(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "job", "--", "sleep", "1000")
	file := func(name, text string, size int64) string {
		path := filepath.Join(w.Dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil || os.Truncate(path, max(size, int64(len(text)))) != nil {
			t.Fatal("cannot write", path, err)
		}
		return path
	}
	x := func(n int) string { return strings.Repeat("x", n) }
	run := func(flags ...string) []string { return slices.Concat([]string{"run"}, flags, []string{"--", "true"}) }
	batch := func(name, lines string, flags ...string) []string {
		return append([]string{"run", "--batch", file(name, lines, 0)}, flags...)
	}
	object := func(name, fields string) []string { return batch(name, `{"command":"true",`+fields+"}") }
	// Far past the limit, where work that grows with the square of the input would never end.
	const flood = 200_000
	for _, c := range []struct {
		args    []string
		message string
	}{
		{run("--id", x(129)), "id is longer than 128"},
		{run("--name", x(129)), "name is longer than 128"},
		{run("--owner", x(129)), "owner is longer than 128"},
		{run("--queue", x(129)), "queue name is longer than 128"},
		{run("--lease", x(129)), "lease name is longer than 128"},
		{run("--meta", x(129)+"=v"), "label key is longer than 128"},
		{run("--meta", "k="+x(task.MaxTextBytes+1)), "longer than 16 KiB"},
		{run("-d", x(task.MaxTextBytes+1)), "description is longer than 16 KiB"},
		{run("--retries", "10001"), "0 to 10000"},
		{run("--priority", "1000000001"), "to 1000000000"},
		{run("--timeout", "36501d"), "100 years"},
		{run("--at", "9999-01-01"), "100 years"},
		{run("--max-output", "1048577t"), "too large"},
		{run("--stdin", file("sparse", "", task.MaxStdinBytes+1)), "longer than 1 GiB"},
		{run("--agent", "envelope", "--prompt-file", "-"), "prompt is longer than 16 MiB"},
		{object("labels", `"meta":{`+list(`"%d":1`, flood)+"}"), "at most"},
		{object("leases", `"lease":[`+list("%d", flood)+"]"), "at most"},
		{object("after", `"after":[`+list("%d", flood)+"]"), "at most"},
		{object("few-labels", `"meta":{`+list(`"%d":1`, task.MaxListLength+1)+"}"), "at most 256 labels"},
		{object("few-after", `"after":[`+list("%d", task.MaxDependencies+1)+"]"), "at most 1000 dependencies"},
		{object("attach", `"agent":"envelope","prompt":"p","attach":[`+list("%d", task.MaxListLength+1)+"]"), "at most 256 attachments"},
		{object("nested", `"env":`+strings.Repeat("[", flood)), "not valid JSON"},
		{batch("command", x(task.MaxCommandBytes)), "longer than 2 MiB"},
		{batch("many", strings.Repeat("true\n", task.MaxBatchTasks+1)), "at most 100000 tasks"},
		{batch("shared", strings.Repeat("true\n", 50_000), "-e", "A="+x(100_000)), "together"},
		{batch("prompts", strings.Repeat(`{"prompt-file":"`+file("prompt", "", task.MaxPromptBytes)+`"}`+"\n", 1000), "--agent", "claude"), "together"},
		{[]string{"run", "--batch", "-"}, "batch is longer than 64 MiB"},
		{[]string{"msg", "job", "-"}, "64 KiB"},
		{[]string{"msg", "job", x(task.MaxMessageBytes + 1)}, "64 KiB"},
		{[]string{"emit", "note", "-"}, "10 MiB"},
		{[]string{"emit", "note", strings.Repeat("[", task.MaxEventDepth+1)}, "more than 200 deep"},
		{[]string{"emit", x(129)}, "event type is longer than 128"},
		{[]string{"queue", "set", "q", "--slots", "100001"}, "to 100000"},
		{[]string{"config", "max_depth", "1001"}, "1 to 1000"},
		{[]string{"config", "max_waiting_messages", "10001"}, "1 to 10000"},
		{[]string{"ls", "--dir", filepath.Dir(file("config.json", "", 1<<40))}, ""},
	} {
		ctx, cancel := harness.WithTimeout(t.Context())
		cmd := w.Command(ctx, c.args...)
		cmd.Stdin, cmd.Env = endless("x"), append(slices.Clip(cmd.Env), "TASKS_ID=job")
		outcome, what := harness.Finish(cmd), textutil.Clip(strings.Join(c.args, " "), 100)
		cancel()
		if outcome.Code != 64 || !strings.Contains(outcome.Stderr, c.message) || len(outcome.Stderr) > 1000 {
			t.Errorf("%s: exit code %d: %s", what, outcome.Code, textutil.Clip(outcome.Stderr, 300))
		}
		usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
		if runtime.GOOS == "linux" && !harness.Racing() && usage.Maxrss<<10 > memoryBound {
			t.Errorf("%s took %s of memory", what, units.Size(usage.Maxrss<<10))
		}
	}
	if ids := w.Tasks(t, "ls", "-q").ID(); ids != "job" {
		t.Errorf("refused input left tasks behind: %s", ids)
	}
}

func TestInputAtTheLimitsIsAccepted(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	id, name, text := strings.Repeat("x", task.MaxNameLength), strings.Repeat("界", task.MaxNameLength), strings.Repeat("x", task.MaxTextBytes)
	w.Env = append(w.Env, "TASKS_OWNER="+name)
	args := []string{"run", "-i", "--id", id, "--name", name, "--queue", id, "-d", text, "--meta", name + "=" + text, "--timeout", "36500d", "--priority", "-1000000000"}
	for i := range task.MaxListLength {
		args = append(args, "--lease", fmt.Sprint(i))
	}
	w.Tasks(t, append(args, "--", "wc", "-c")...)
	w.Tasks(t, "msg", name, strings.Repeat("x", task.MaxMessageBytes), "--eof")
	w.Tasks(t, "wait", name)
	if got := w.Tasks(t, "output", id).ID(); got != fmt.Sprint(task.MaxMessageBytes+1) {
		t.Errorf("the command read %s bytes", got)
	}
}
