package commands_test

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

// TestReadmeExamples runs the README's sh blocks in order, in one root, as a reader would.
func TestReadmeExamples(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?ms)^```sh\n(.*?)^```").FindAllStringSubmatch(string(readme), -1)
	if len(blocks) == 0 {
		t.Fatal("the README has no example")
	}
	w := harness.NewWorld(t)
	ctx, cancel := context.WithTimeout(t.Context(), harness.Timeout)
	defer cancel()
	for _, block := range blocks {
		sh := exec.CommandContext(ctx, "sh", "-exc", block[1])
		sh.Dir, sh.Env = w.Dir, w.Env
		if outcome := harness.Finish(sh); outcome.Code != 0 {
			t.Fatalf("exit code %d:\n%s", outcome.Code, outcome.Stderr)
		}
	}
	if failed := w.Tasks(t, "ls", "--status", "failed").Stdout; strings.TrimSpace(failed) != "" {
		t.Errorf("the examples left failed tasks:\n%s", failed)
	}
}
