package care

import (
	"os/exec"
	"syscall"
	"testing"

	"tasks/exec/proc"
	"tasks/tools/e2e/harness"
)

// earlierBoot sees another boot id, in a mount namespace of its own. Only a file of /proc
// passes for the kernel's id: any other is taken for a container's.
const earlierBoot = `
mount --bind /proc/sys/kernel/ostype /proc/sys/kernel/random/boot_id
tasks run --wait --id done -- echo kept >/dev/null
tasks run --id running --queue q --lease gpu --retries 3 --field pid -- sleep 1000
{
	tasks run --id next --queue q --lease gpu -c 'echo $INHERITED'
	tasks run --id child --queue q --parent running -- true
	tasks run --id bound --queue q --bind-pid $PPID -- true
	tasks run --id timed --delay 1h -- true
} >/dev/null
`

func TestReboot(t *testing.T) {
	t.Parallel()
	if !harness.CanSandbox() {
		t.Skip("another boot id needs a mount namespace")
	}
	w := harness.NewWorld(t)
	cmd := exec.Command("unshare", "-Urm", "env", "INHERITED=from before", "sh", "-ec", earlierBoot)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	before := harness.Finish(cmd)
	// The command is spared, to be a stranger with the very pid and start time of the record.
	stranger, err := proc.Identify(int(before.Field("@this").Int()))
	if err != nil || before.Code != 0 {
		t.Fatalf("%+v, %v", before, err)
	}
	defer func() { _ = proc.Signal(stranger, syscall.SIGKILL) }()
	harness.Eventually(func() bool {
		processes := w.Processes()
		for _, sig := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} { // so that none sees another die
			for _, p := range processes {
				if p != stranger {
					_ = proc.Signal(p, sig)
				}
			}
		}
		return len(processes) == 1 && processes[0] == stranger
	})

	// The earlier boot needed a sandbox, so this one is the same sandbox, started again.
	cmd = exec.Command("unshare", "-Urm", harness.Bin, "wait", "next")
	cmd.Dir, cmd.Env = w.Dir, w.Env
	if after := harness.Finish(cmd); after.Code != 0 {
		t.Fatalf("%+v", after)
	}
	expect(t, w, "done", "result.output", "kept\n")
	expect(t, w, "running", "result.error.code", "worker_lost", "result.error.message", "the machine restarted while it was running", "attempt", "1")
	expect(t, w, "next", "result.output", "from before\n")
	expect(t, w, "child", "status", "cancelled", "stop.requested_by", "task:running")
	expect(t, w, "bound", "status", "cancelled", "stop.origin", "session")
	expect(t, w, "timed", "status", "queued")
	if !proc.Alive(stranger) {
		t.Error("a process of this boot was killed for a task of the last")
	}
	if !harness.Eventually(func() bool { return len(w.Processes()) == 2 }) {
		t.Errorf("want the stranger and one launcher, and have %v", w.Processes())
	}
}
