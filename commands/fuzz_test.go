package commands

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// FuzzArgv reads a command line, given as words between NULs.
func FuzzArgv(f *testing.F) {
	for _, seed := range []string{
		"output job --tail 5", "--json ls -q", "--tail=5 logs job", "run -wi -e A=b --env C=d -- help --json", "run -dtext sh -c x",
		"queue --owner o set q --slots 2", "queue", "msg job -- -x", "edit job --priority -5", "run --id", "- -- --", "-h run",
	} {
		f.Add(strings.ReplaceAll(seed, " ", "\x00"))
	}
	a := &app{}
	root, global := &verb{subverbs: a.verbs()}, a.globalFlags()
	f.Fuzz(func(t *testing.T, joined string) {
		words := strings.Split(joined, "\x00")
		if l, err := parseLine(root, global, append([]string{"run", "--"}, words...)); err != nil || !slices.Equal(l.args, words) || len(l.flags) > 0 {
			t.Fatalf("the command %q became %q, %v", words, l.args, err)
		}
		l, err := parseLine(root, global, words)
		if err != nil {
			if fault.CodeOf(err) != fault.Invalid {
				t.Fatalf("%q: %v", words, err)
			}
			return
		}
		rest := words
		for _, arg := range l.args {
			at := slices.Index(rest, arg)
			if at < 0 {
				t.Fatalf("the arguments %q are not among %q, in that order", l.args, words)
			}
			rest = rest[at+1:]
		}
		if l.verb().takesTail && !slices.Equal(l.args, words[len(words)-len(l.args):]) {
			t.Fatalf("the command %q is not the end of %q", l.args, words)
		}
		// The sorted line means the same, unless it has a flag of another verb, which is then refused.
		again, err := parseLine(root, global, slices.Concat(strings.Fields(pathName(l.path)), l.flags, []string{"--"}, l.args))
		foreign := slices.ContainsFunc(l.flags, func(flag string) bool {
			name, _, _ := strings.Cut(flag[2:], "=")
			return findOption(slices.Concat(l.verb().flags, global), name) == nil
		})
		if !foreign && (err != nil || again.verb() != l.verb() || again.json != l.json || !slices.Equal(again.canonical(), l.canonical())) {
			t.Fatalf("%q was sorted into %q, and that into %q, %v", words, l.canonical(), again.canonical(), err)
		}
	})
}

func FuzzBatchLine(f *testing.F) {
	for _, seed := range []string{
		"echo one", "{ a; b; }", `{"command":["a","b"],"env":{"A":"b"},"meta":{"k":1},"lease":["x","y"]}`, `{"command":"a","timeout":1.5,"no_queue":true}`,
		`{"command":null}`, `{"comand":"a"}`, `{"name":["a","b"]}`, `{"after":[[]]}`, `{"stdin":"-"}`, `{“command”:1}`, "\xff\xfea\x00\n\x00", "# note\r\na\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		a, base := &app{}, request.New()
		base.Meta, base.Env = map[string]string{"all": "1"}, append(make([]textutil.Bytes, 0, 4), "ALL=1")
		for _, text := range textutil.Lines([]byte(file)) {
			if strings.Contains(strings.ToLower(text), "file") { // --prompt-file would read whatever is named
				continue
			}
			req := base
			err := a.parseBatchLine(text, &req)
			switch {
			case err != nil && fault.CodeOf(err) != fault.Invalid:
				t.Fatalf("%q: %v", text, err)
			case !isObject(text) && checkShellLine(text) == nil && (err != nil || !slices.Equal(req.Command, task.ShellCommand(text))):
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
		if err := a.parseBatchLine(string(object), &base); err != nil || base.Description != file || !slices.Equal(base.Command, []textutil.Bytes{"echo", textutil.Bytes(file)}) {
			t.Fatalf("%s became %q, %v", object, base.Command, err)
		}
	})
}
