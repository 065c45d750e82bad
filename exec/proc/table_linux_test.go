package proc

import (
	"os/exec"
	"slices"
	"testing"
)

func TestMarkIsSeenDuringExec(t *testing.T) {
	const again, mark = `exec /bin/sh -c "$0" "$0"`, MarkPrefix + "X=y"
	cmd := exec.Command("/bin/sh", "-c", again, again)
	cmd.Env = []string{mark}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	missed := 0
	for range 1000 {
		if !slices.Contains(readEnviron(tablePID(cmd.Process.Pid)), mark) {
			missed++
		}
	}
	// Only another exec between two calls can hide it, and this process does nothing else.
	if missed > 10 {
		t.Errorf("the mark was missed %d times in 1,000", missed)
	}
}
