package compat

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"tasks/tools/e2e/harness"
)

// sameCmd compares exit codes and stdout, and leaves today's output for the next line to check.
func sameCmd(ts *testscript.TestScript, args []string) {
	oldCode := harness.ExitCode(ts, ts.Getenv("RELEASED"), args...)
	old := ts.ReadFile("stdout")
	code := harness.ExitCode(ts, harness.Bin, args...)
	if code != oldCode {
		ts.Fatalf("exit code %d, but the release gives %d", code, oldCode)
	}
	if !sameOutput(old, ts.ReadFile("stdout")) {
		ts.Fatalf("the output differs from the release's")
	}
}

// sameOutput wants the same lines, except that JSON objects may have gained fields.
func sameOutput(old, today string) bool {
	return slices.EqualFunc(strings.Split(old, "\n"), strings.Split(today, "\n"), func(old, today string) bool {
		if strings.HasPrefix(old, "{") && gjson.Valid(old) && gjson.Valid(today) {
			return extends(gjson.Parse(old), gjson.Parse(today))
		}
		return old == today
	})
}

func extends(old, today gjson.Result) bool {
	switch {
	case old.IsObject() && today.IsObject():
		fields := today.Map()
		for name, value := range old.Map() {
			if !extends(value, fields[name]) {
				return false
			}
		}
		return true
	case old.IsArray() && today.IsArray():
		return slices.EqualFunc(old.Array(), today.Array(), extends)
	}
	return old.Raw == today.Raw
}

func TestSameOutput(t *testing.T) {
	for _, test := range []struct {
		old, today string
		same       bool
	}{
		{"a\n", "a\n", true},
		{"a\n", "a", false},
		{`{"a":[{"b":1}]}`, `{"new":0,"a":[{"b":1,"new":0}]}`, true},
		{`{"a":[{"b":1}]}`, `{"a":[{"b":"1"}]}`, false},
		{`{"a":[1]}`, `{"a":[1,2]}`, false},
		{`{"a":null}`, `{}`, false},
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`, false},
	} {
		if got := sameOutput(test.old, test.today); got != test.same {
			t.Errorf("sameOutput(%q, %q) is %v", test.old, test.today, got)
		}
	}
}
