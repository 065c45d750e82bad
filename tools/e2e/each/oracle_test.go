package each

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

func (d dice) paths(count int) []string {
	paths := make([]string, count)
	for i := range paths {
		for strings.TrimSpace(paths[i]) == "" { // a blank line is an item only to GNU parallel
			paths[i] = d.join(7, "/", "/", ".", ".", "..", "a", "log", "tar.gz", " ", "é", "-", "'", `"`, "$x", "*", `\`, "{}")
		}
	}
	return paths
}

// sameAsParallel gives both programs the same input, flags and lists. GNU parallel takes a
// command as a shell line unless it is told -q.
func sameAsParallel(t *testing.T, input string, flags, ours, theirs, lists []string) {
	t.Helper()
	w := harness.NewWorld(t)
	oracle := exec.CommandContext(t.Context(), "parallel", slices.Concat([]string{"--will-cite", "-k"}, flags, theirs, lists)...)
	oracle.Dir = w.Dir
	oracle.Env = w.Env
	oracle.Stdin = strings.NewReader(input)
	want := harness.Finish(oracle)
	got := withInput(t, w, input, slices.Concat([]string{"each", "-k"}, flags, ours, lists)...)
	if want.Code != 0 || got.Code != 0 || want.Stdout == "" {
		t.Fatalf("parallel: %+v\ntasks: %+v", want, got)
	}
	gotLines, wantLines := strings.Split(got.Stdout, "\n"), strings.Split(want.Stdout, "\n")
	if len(gotLines) != len(wantLines) {
		t.Fatalf("%d lines, and GNU parallel has %d", len(gotLines), len(wantLines))
	}
	for i := range wantLines {
		if gotLines[i] != wantLines[i] {
			t.Errorf("line %d is %q, and GNU parallel has %q", i+1, gotLines[i], wantLines[i])
		}
	}
}

func TestAgainstGNUParallel(t *testing.T) {
	if version, err := exec.Command("parallel", "--version").Output(); err != nil || !strings.Contains(string(version), "GNU parallel") {
		t.Skip("GNU parallel is not installed")
	}
	d := newDice()
	words := func(t *testing.T, input string, flags []string, command string, lists ...string) {
		args := append([]string{"printf", `[%s]\n`}, strings.Fields(command)...)
		sameAsParallel(t, input, flags, append([]string{"--"}, args...), append([]string{"-q"}, args...), lists)
	}
	const single = "{} {.} {/} {//} {/.} {#} {1} {1.} {1/} {1//} {1/.} x{}y{#}"
	t.Run("lines", func(t *testing.T) { words(t, strings.Join(d.paths(60), "\n")+"\n", nil, single) })
	t.Run("NULs and tags", func(t *testing.T) { words(t, strings.Join(d.paths(20), "\x00"), []string{"-0", "--tag"}, "{} {/}") })
	t.Run("appended", func(t *testing.T) { words(t, strings.Join(d.paths(10), "\n"), nil, "first") })

	lists := slices.Concat([]string{":::"}, d.paths(3), []string{":::"}, d.paths(2), []string{":::"}, d.paths(3))
	t.Run("lists", func(t *testing.T) { words(t, "", []string{"--tag"}, "{3} {2/} {1.} {#} {} {/.}", lists...) })
	t.Run("shell line", func(t *testing.T) {
		const line = `printf '[%s]\n' {} x{2//}y {#} | cat`
		sameAsParallel(t, "", []string{"--tag"}, []string{"-c", line}, []string{line}, lists)
	})
}
