package request

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// FuzzBatchLine checks that a shell line is unchanged, and that no line alters another.
func FuzzBatchLine(f *testing.F) {
	for _, seed := range []string{
		"echo one", "{ a; b; }", `{"command":["a","b"],"env":{"A":"b"},"meta":{"k":1},"lease":["x","y"]}`, `{"command":"a","timeout":1.5,"no_queue":true}`,
		`{"command":null}`, `{"comand":"a"}`, `{"name":["a","b"]}`, `{"after":[[]]}`, `{"stdin":"-"}`, `{“command”:1}`, "\xff\xfea\x00\n\x00", "# note\r\na\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		base := New()
		base.Meta, base.Env = map[string]string{"all": "1"}, append(make([]textutil.Bytes, 0, 4), "ALL=1")
		for _, text := range textutil.Lines([]byte(file)) {
			if strings.Contains(strings.ToLower(text), "file") { // --prompt-file would read whatever is named
				continue
			}
			req := base
			err := parseBatchLine(text, &req)
			switch {
			case err != nil && fault.CodeOf(err) != fault.Invalid:
				t.Fatalf("%q: %v", text, err)
			case !isObject(text) && CheckShellLine(text) == nil && (err != nil || !slices.Equal(req.Command, task.ShellCommand(text))):
				t.Fatalf("the shell line %q became %q, %v", text, req.Command, err)
			case isObject(text) && err == nil && json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)) != nil:
				t.Fatalf("%q was accepted", text)
			case len(base.Meta) != 1 || base.Meta["all"] != "1" || base.Env[:2][1] != "":
				t.Fatalf("%q changed what applies to other lines", text)
			}
		}
		if !utf8.ValidString(file) {
			return
		}
		object, _ := json.Marshal(map[string][]string{"command": {"echo", file}, "description": {file}})
		if err := parseBatchLine(string(object), &base); err != nil || base.Description != file || !slices.Equal(base.Command, []textutil.Bytes{"echo", textutil.Bytes(file)}) {
			t.Fatalf("%s became %q, %v", object, base.Command, err)
		}
	})
}

// TestTinyValuesAreRefusedCheaply counts what is allocated. Decoded one by one, values of two
// bytes take over fifty times the size of their line.
func TestTinyValuesAreRefusedCheaply(t *testing.T) {
	const count = 2_000_000
	for name, line := range map[string]string{
		"array":   `{"lease":[` + strings.Repeat(`1,`, count) + `1]}`,
		"command": `{"command":[` + strings.Repeat(`1,`, count) + `1]}`,
		"object":  `{"env":{` + strings.Repeat(`"":1,`, count) + `"":1}}`,
		"keys":    `{` + strings.Repeat(`"":1,`, count) + `"":1}`,
	} {
		var before, after runtime.MemStats
		r := New()
		runtime.ReadMemStats(&before)
		err := parseBatchLine(line, &r)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), "takes at most") {
			t.Errorf("%s: got %v", name, err)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 10*uint64(len(line)) {
			t.Errorf("%s: a line of %d bytes took %d", name, len(line), used)
		}
	}
}
