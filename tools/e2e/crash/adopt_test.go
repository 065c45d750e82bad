package crash

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tasks/exec/proc"
)

// Settling a disowned task removes its marker, which another reconciler may be about to read.
func TestAdoptionSparesTheOriginalWhenReconcilersRace(t *testing.T) {
	begin(t)
	c := newClient(t, fault{})
	pid, err := strconv.Atoi(c.try(nil, "run", "--id", "live", "--field", "pid", "-c", job).ID())
	must(t, err)
	original, err := proc.Identify(pid)
	must(t, err)
	twin := filepath.Join(c.Dir, "twin")
	must(t, exec.Command("cp", "-a", c.Root, twin).Run())

	atMarker := func(verb, action, _ string) bool { return verb == "doctor" && action == "inspect" }
	doctor := c.hold(atMarker, "", "doctor", "--adopt", "--dir", twin)
	if out := c.try(nil, "status", "live", "--dir", twin, "--field", "result.error"); !strings.Contains(out.Stdout, "left alone") {
		t.Errorf("the copy's task ended with: %s", out.Stdout)
	}
	if out := doctor.finish(); out.Code != 0 {
		t.Errorf("exit code %d\n%s%s", out.Code, out.Stdout, out.Stderr)
	}
	if !proc.Alive(original) {
		t.Error("the original's process was killed")
	}
}
