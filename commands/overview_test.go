package commands_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tasks/taskfs/textutil"
	"tasks/tools/e2e/harness"
)

// onScreen is what a command leaves on a terminal of 80 columns.
func onScreen(t *testing.T, w *harness.World, args ...string) string {
	t.Helper()
	return strings.Join(visibleLines(t, inTerminal(t, w, 80, args...).end(0), 80), "\n")
}

func expectLines(t *testing.T, screen string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(screen) {
			t.Errorf("no line matches %s:\n%s", pattern, screen)
		}
	}
}

func TestListOfASweep(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	var batch strings.Builder
	for i := range 100 {
		fmt.Fprintf(&batch, `{"id":"job%d","command":"sh train.sh --data /sets/imagenet --lr 0.%d --batch %d"}`+"\n", i, i/10, 8<<(i%10))
	}
	for name, text := range map[string]string{"jobs": batch.String(), "train.sh": `printf 'epoch 1\repoch 2'; exec sleep 1000`} {
		if err := os.WriteFile(filepath.Join(w.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w.Tasks(t, "queue", "set", "gpu", "--slots", "1", "--slot-env", "CUDA_VISIBLE_DEVICES=3")
	w.Tasks(t, "run", "--queue", "gpu", "--batch", "jobs")
	w.Tasks(t, "edit", "job70", "--priority", "1")
	w.Tasks(t, "wait", "job0", "--until-output", "epoch 2")

	screen := onScreen(t, w, "ls")
	expectLines(t, screen, `^ID +STATUS +QUEUE +GPU `, `^job0 +running +gpu +3 .*epoch 2 .*--lr 0.0 --batch 8$`,
		`^job70 +queued #1 .*--lr 0.7 --batch 8$`, `^job1 +queued #2 .*--lr 0.0 --batch 16$`, `there are more`)
	if strings.Contains(screen, "job99") {
		t.Errorf("the end of the line is shown:\n%s", screen)
	}
	expectLines(t, w.Tasks(t, "ls").Stdout, `^ID +STATUS +CREATED +RAN +DETAIL +TASK$`, `^job99 +queued +\S+ ago +waits for a slot`)
}

func TestListUsesPlainWords(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Env = append(w.Env, "TZ=JST-9")
	w.Tasks(t, "run", "--id", "later", "--at", "2099-07-01T03:00:00Z", "--", "true")
	w.Tasks(t, "run", "--id", "stopped", "--delay", "1h", "--meta", "seed=1", "--", "true")
	w.Tasks(t, "run", "--id", "orphan", "--after", "stopped", "--meta", "seed=2", "--", "true")
	w.Tasks(t, "cancel", "stopped")
	expectLines(t, onScreen(t, w, "ls"), `^later .*starts 2099-07-01 12:00`, `^stopped .*by you +true · seed=1$`, `^orphan .*dependency failed +true · seed=2$`)
	expectLines(t, textutil.PlainText(inTerminal(t, w, 80, "status", "stopped").end(0)), `^stop +by you`)
}

func TestRunHelpFitsAScreen(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	screen := onScreen(t, w, "run", "--help")
	if lines := strings.Count(screen, "\n") + 1; lines >= 24 {
		t.Errorf("%d lines leave no room for the prompt:\n%s", lines, screen)
	}
	expectLines(t, screen, `--wait`, `^tasks help run `)
	expectLines(t, onScreen(t, w, "help", "run"), `--worktree`)
	expectLines(t, w.Tasks(t, "run", "--help").Stdout, `--worktree`)
}
