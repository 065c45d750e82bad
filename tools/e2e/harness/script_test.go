package harness

import (
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestNegation(t *testing.T) {
	const refused = "cannot be negated"
	for _, test := range []struct{ line, failure string }{
		{"exits 1 false", ""},
		{"exits 1 true", "exit code 0, want 1"},
		{"! exits 1 true", ""},
		{"! exits 1 false", "exit code 1, want any other"},
		{"! exits one false", "invalid syntax"},
		{"! tasks status nothing", ""},
		{"! tasks ls", "exit code 0"},
		{"! eventually x echo x", refused},
		{"! gone 0", refused},
		{"! capture NAME", refused},
		{"! send CONT 0", refused},
		{"! damaged", refused},
	} {
		got := TryScript(t, test.line+"\n")
		if got.Failed != (test.failure != "") || !strings.Contains(got.Log, test.failure) {
			t.Errorf("%s: failed is %v, want the failure %q\n%s", test.line, got.Failed, test.failure, got.Log)
		}
	}
}
