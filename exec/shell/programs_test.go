package shell_test

import (
	"strings"
	"testing"

	"tasks/exec/shell"
)

func TestPrograms(t *testing.T) {
	for line, want := range map[string]string{
		"python train.py | tee log":         "python tee",
		"echo 'a; b'; SEED=1 exec python x": "python",
		"cd sub && ./build && make":         "make",
		"./fetch; . venv/bin/activate; pip": "./fetch",
		"export PATH=bin:$PATH; python":     "",
		"PATH=bin python":                   "",
		"$RUNNER x; a; a; b; c; d":          "a b c",
		"if then":                           "",
	} {
		if got := strings.Join(shell.Programs(line, 3), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
