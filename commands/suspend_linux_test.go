package commands_test

import (
	"os/exec"
	"testing"

	"tasks/tools/e2e/harness"
)

const (
	takesScreen     = `\x1b\[\?1049h`
	givesScreenBack = `\x1b\[\?1049l`
)

var fullScreenLines = []string{"tasks ls --watch", "tasks top"}

func inShell(t *testing.T, script string) *session {
	t.Helper()
	w := harness.NewWorld(t)
	w.Env = append(w.Env, "TERM=xterm")
	sh := exec.CommandContext(t.Context(), "sh", "-c", script)
	sh.Dir, sh.Env = w.Dir, w.Env
	return startInTerminal(t, sh, 80)
}

func TestCtrlZSuspendsAJob(t *testing.T) {
	t.Parallel()
	for _, line := range fullScreenLines {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			s := inShell(t, "set -m; "+line+"; echo status $?; stty -a; fg")
			s.await(takesScreen)
			_, _ = s.master.WriteString("\x1a")
			s.await("(?s)" + givesScreenBack + `.*status 148.*\sicanon.*` + takesScreen)
			_, _ = s.master.WriteString("q")
			s.end(0)
			expectCooked(t, s.master)
		})
	}
}

func TestCtrlZLeavesAScriptAlone(t *testing.T) {
	t.Parallel()
	for _, line := range fullScreenLines {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			s := inShell(t, "set -m; sh -c '"+line+"; exit 7'")
			s.await(takesScreen)
			_, _ = s.master.WriteString("\x1aq")
			s.end(7)
		})
	}
}
