package proc

import (
	"os/exec"
	"slices"
	"testing"

	"tasks/taskfs/task"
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
		if !slices.Contains(Environ(tablePID(cmd.Process.Pid)), mark) {
			missed++
		}
	}
	// Only another exec between two calls can hide it, and this process does nothing else.
	if missed > 10 {
		t.Errorf("the mark was missed %d times in 1,000", missed)
	}
}

func TestLocateTellsApartProcessesThatStartedTogether(t *testing.T) {
	cmd := exec.Command("unshare", "-Urpf", "--kill-child", "sh", "-c", "sleep 1000 & sleep 1000 & echo started; wait")
	started, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Skip("no sandbox can be made:", err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	if _, err := started.Read(make([]byte, 1)); err != nil || Here().Sandboxed() || !listsChildren() {
		t.Skip("no sandbox can be made, or seen into")
	}
	shell := childPIDs(cmd.Process.Pid)[0]
	inside := Here()
	inside.Namespace = namespaceOf(shell)
	for i, pid := range append([]int{shell}, childPIDs(shell)...) {
		want, _ := lookup(pid)
		bind := task.Binding{Process: task.Process{PID: i + 1, Start: want.Start}, Space: inside}
		if got, _ := Locate(bind); got != want.Process {
			t.Errorf("the sandbox's process %d is %v, not %v", bind.PID, want.Process, got)
		}
	}
}
