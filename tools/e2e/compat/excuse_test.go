package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

// excuse rewrites a part of a released scenario that expects what has since been corrected.
type excuse struct {
	scenario   string // TOPIC/NAME
	lines      string // one or more whole lines, which the scenario has once
	instead    string // what is right today
	correction string // what the release did wrong
}

func patch(script string, excuses []excuse) (string, error) {
	script = "\n" + script
	for _, e := range excuses {
		if e.correction == "" {
			return "", fmt.Errorf("the excuse for %q names no correction", e.lines)
		}
		lines := "\n" + e.lines + "\n"
		if n := strings.Count(script, lines); n != 1 {
			return "", fmt.Errorf("the scenario has %q %d times, want once", e.lines, n)
		}
		script = strings.Replace(script, lines, "\n"+e.instead+"\n", 1)
	}
	return script[1:], nil
}

// runExcused expects a scenario to pass with all its excuses, and to fail without any one.
func runExcused(t *testing.T, script string, excuses []excuse) error {
	patched, err := patch(script, excuses)
	if err != nil {
		return err
	}
	verdict := harness.TryScript(t, patched)
	if verdict.Failed {
		return fmt.Errorf("the scenario failed:\n%s", verdict.Log)
	}
	if verdict.Skipped {
		t.Skip(verdict.Log)
	}
	for i, e := range excuses {
		patched, err := patch(script, slices.Concat(excuses[:i], excuses[i+1:]))
		if err != nil {
			return err
		}
		if !harness.TryScript(t, patched).Failed {
			return fmt.Errorf("the excuse for %q is no longer needed", e.lines)
		}
	}
	return nil
}

func TestExcuses(t *testing.T) {
	const script = "exec echo new\nstdout old\n"
	needed := excuse{lines: "stdout old", instead: "stdout new", correction: "it said old"}
	needless := excuse{lines: "exec echo new", instead: "exec echo newer", correction: "none"}
	for _, test := range []struct {
		excuses []excuse
		want    string
	}{
		{[]excuse{needed}, "<nil>"},
		{nil, "the scenario failed"},
		{[]excuse{needed, needless}, `"exec echo new" is no longer needed`},
		{[]excuse{{lines: "stdout", correction: "half a line"}}, "0 times"},
		{[]excuse{{lines: "stdout old"}}, "names no correction"},
	} {
		if got := fmt.Sprint(runExcused(t, script, test.excuses)); !strings.Contains(got, test.want) {
			t.Errorf("with %v: %s, want %s", test.excuses, got, test.want)
		}
	}
}
