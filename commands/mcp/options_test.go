package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/tools/e2e/harness"
)

// TestEveryOptionInEveryVocabulary gives each spelling of each row one value too many. Only a
// reader that knows the name can answer with the limit, and nothing is ever started.
func TestEveryOptionInEveryVocabulary(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	c := connect(t, w)
	tooMany := "[" + strings.Repeat("1,", 2000) + "1]"
	const refusal = " takes at most 2000 values"
	help := w.Tasks(t, "help", "run").Stdout
	for _, o := range request.Options(new(request.Request), request.Files{}) {
		if !strings.Contains(help, "--"+o.Name+" ") {
			t.Errorf("the help of run lacks --%s", o.Name)
		}
		for _, name := range o.Names() {
			if flag := w.Try("run", "--"+name+"=1", "--help"); flag.Code != 0 {
				t.Errorf("--%s: %s", name, flag.Stderr)
			}
			key := strings.ReplaceAll(name, "-", "_")
			object := fmt.Sprintf(`{"command":["true"],%q:%s}`, key, tooMany)
			if batch := runBatch(t, w, object); !strings.Contains(batch.Stderr, "--"+o.Name+refusal) {
				t.Errorf("%s in a batch: %s", key, batch.Stderr)
			}
			if document, _ := c.try("task_run", object); document.Get("error.message").Str != key+refusal {
				t.Errorf("%s in task_run: %s", key, document.Raw)
			}
			for _, excluded := range o.Excludes {
				if request.Options(new(request.Request), request.Files{}).Find(option.NameOfKey(excluded)) == nil {
					t.Errorf("%s excludes %s, which is no option", name, excluded)
				}
			}
		}
	}
}

func runBatch(t *testing.T, w *harness.World, line string) harness.Outcome {
	file := filepath.Join(w.Dir, "batch")
	if err := os.WriteFile(file, []byte(line), 0o600); err != nil {
		t.Fatal(err)
	}
	return w.Try("run", "--batch", file)
}

func TestLeaseHasTwoSpellings(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	c := connect(t, w)
	for _, key := range []string{"lease", "leases"} {
		const object = `{"command":["tasks","recv","--wait"],%q:["%s-%[1]s"]}`
		c.call("task_run", fmt.Sprintf(object, key, "mcp"))
		if batch := runBatch(t, w, fmt.Sprintf(object, key, "batch")); batch.Code != 0 {
			t.Fatal(batch.Stderr)
		}
	}
	held := w.Tasks(t, "lease", "ls", "--field", "leases.#.name").Stdout
	for _, name := range []string{"mcp-lease", "mcp-leases", "batch-lease", "batch-leases"} {
		if !strings.Contains(held, `"`+name+`"`) {
			t.Errorf("%s is not among %s", name, held)
		}
	}
	w.Tasks(t, "cancel", "--all")
}

func TestRunOptions(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	input := filepath.Join(w.Dir, "input")
	if err := os.WriteFile(input, []byte("hello"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := connect(t, w)
	quoted, err := json.Marshal(input)
	c.check(err)
	c.expect("task_run", `{"id":"a","command":["cat"],"timeout":20,"priority":7,"name":"","queue":"","cwd":null,"stdin":`+string(quoted)+`}`, "[priority,queue]", `[7,"default"]`)
	c.expect("task_wait", `{"task_id":"a","timeout":20}`, "tasks.0.result.output", "hello")
	for arguments, want := range map[string]string{
		`"stdin":"-"`:                                  "stdin: there is no stdin",
		`"prompt_file":"-"`:                            "prompt_file: there is no stdin",
		`"prompt_file":"/dev/stdin"`:                   `prompt_file: cannot read "/dev/stdin": it is not a regular file`,
		`"idle_timeout":"soon"`:                        `idle_timeout: "soon" is not a duration`,
		`"prompt":"a","prompt_file":` + string(quoted): "prompt and prompt_file cannot be used together",
	} {
		document, failed := c.try("task_run", `{"command":["true"],`+arguments+`}`)
		if !failed || !strings.HasPrefix(document.Get("error.message").Str, want) {
			t.Errorf("%s: got %s, want %q", arguments, document.Raw, want)
		}
	}
	document, _ := c.try("task_wait", `{"task_ids":[`+strings.Repeat(`"",`, 100_000)+`""]}`)
	if document.Get("error.message").Str != "task_ids takes at most 100000 values" {
		t.Errorf("got %s", document.Raw)
	}
}
