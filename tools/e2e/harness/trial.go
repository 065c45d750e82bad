package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Verdict is how a scenario went.
type Verdict struct {
	Failed, Skipped bool
	Log             string
}

// TryScript runs the text of one scenario, whose failure does not fail the test.
func TryScript(t *testing.T, script string) Verdict {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "scenario.txtar"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	var r recorder
	r.Run("", func(t testscript.T) { testscript.RunT(t, Params(dir)) })
	return r.Verdict
}

// recorder is a testscript.T that only takes notes.
type recorder struct{ Verdict }

// Run gives the test a goroutine of its own, for FailNow and Skip to end.
func (r *recorder) Run(_ string, test func(testscript.T)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
}

func (r *recorder) Log(args ...any) {
	r.Verdict.Log += strings.TrimSpace(fmt.Sprint(args...)) + "\n"
}

func (r *recorder) FailNow() {
	r.Failed = true
	runtime.Goexit()
}

func (r *recorder) Fatal(args ...any) {
	r.Log(args...)
	r.FailNow()
}

func (r *recorder) Skip(args ...any) {
	r.Log(args...)
	r.Skipped = true
	runtime.Goexit()
}

func (r *recorder) Parallel() {}

func (r *recorder) Verbose() bool { return false }
