package crash

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tasks/exec/proc"
	"tasks/taskfs"
	"tasks/tools/e2e/harness"
)

// smallDisk is a client whose root is on a real file system of 1 MiB.
type smallDisk struct {
	*client
	mount string
}

// newSmallDisk mounts a tmpfs in a namespace of its own, which ends with the test whatever
// happens, and reaches into it through /proc.
func newSmallDisk(t *testing.T) *smallDisk {
	begin(t)
	var unmount func()
	t.Cleanup(func() { // after the world's own checks
		if unmount != nil {
			unmount()
		}
	})
	c := newClient(t, fault{})
	mount, unmount, err := harness.MountPrivately(filepath.Join(c.Dir, "disk"), "mount", "-t", "tmpfs", "-o", "size=1m,nr_inodes=200,mode=700", "small")
	if err != nil && *every {
		t.Fatalf("cannot mount a tmpfs: %v", err)
	} else if err != nil {
		t.Skipf("cannot mount a tmpfs: %v", err)
	}
	d := &smallDisk{c, mount}
	d.Root = filepath.Join(d.mount, "root")
	d.Env = append(d.Env, "TASKS_DIR="+d.Root)
	t.Cleanup(d.makeRoom)
	return d
}

func (d *smallDisk) fill() {
	if err := os.WriteFile(filepath.Join(d.mount, "filler"), make([]byte, 1<<20), 0o600); !taskfs.IsFull(err) {
		d.t.Fatalf("the disk is not full: %v", err)
	}
}

// fillInodes leaves no room even for a note.
func (d *smallDisk) fillInodes() {
	var err error
	for n := 0; err == nil; n++ {
		err = os.WriteFile(filepath.Join(d.mount, fmt.Sprint("filler", n)), nil, 0o600)
	}
}

func (d *smallDisk) makeRoom() {
	fillers, _ := filepath.Glob(filepath.Join(d.mount, "filler*"))
	for _, filler := range fillers {
		must(d.t, os.Remove(filler))
	}
}

func (d *smallDisk) files() (paths []string) {
	must(d.t, filepath.WalkDir(d.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (!entry.IsDir() || strings.HasSuffix(path, "/refused")) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// expect runs a command with --json, and checks its exit code and some gjson paths.
func (d *smallDisk) expect(code int, fields, want string, args ...string) harness.Outcome {
	d.t.Helper()
	out := d.Try(append([]string{"--json"}, args...)...)
	if got := out.Field("[" + fields + "]").Raw; out.Code != code || got != "["+want+"]" {
		d.t.Fatalf("tasks %s: exit code %d and %s, want %d and [%s]\n%s%s", args, out.Code, got, code, want, out.Stdout, out.Stderr)
	}
	return out
}

// stored reads a task's result from the disk, past anything that status might infer.
func (d *smallDisk) stored(id, fields, want string) {
	d.t.Helper()
	data, err := os.ReadFile(filepath.Join(d.Tasks(d.t, "status", id, "--field", "dir").ID(), "result.json"))
	if got := (harness.Outcome{Stdout: string(data)}).Field("[" + fields + "]").Raw; got != "["+want+"]" {
		d.t.Errorf("the result of %s has %s, want [%s]: %v %s", id, got, want, err, data)
	}
}

func TestFullDiskRefusesRun(t *testing.T) {
	d := newSmallDisk(t)
	finished("a")(d.client)
	input := d.write("input", "true\ntrue\n")
	before := d.files()
	d.fill()
	for _, args := range [][]string{
		{"run", "--id", "refused", "-c", job}, {"run", "--id", "refused", "--stdin", input, "-c", job},
		{"run", "--batch", input}, {"resume", "--id", "refused", "a"},
	} {
		if out := d.expect(74, "task_id", "", args...); !strings.Contains(out.Stdout, "prune") {
			t.Errorf("tasks %s does not say what to try: %s", args, out.Stdout)
		}
	}
	if after := d.files(); !slices.Equal(before, after) {
		t.Errorf("the files were\n%q\nand are\n%q", before, after)
	}
	d.expect(0, "total", "1", "ls")
	d.expect(0, "admission", `"replayed"`, "run", "--id", "a", "-c", job)
	d.expect(0, "ok", "true", "doctor")
	d.makeRoom()
	d.expect(jobExitCode, "status", `"failed"`, "run", "--wait", "--id", "refused", "-c", job)
	if starts := d.entries("start", "refused"); len(starts) != 1 {
		t.Errorf("it ran %d times", len(starts))
	}
}

func TestFullDiskDuringRun(t *testing.T) {
	d := newSmallDisk(t)
	d.Tasks(t, "run", "--id", "a", "--queue", "narrow", "-c", "echo first; "+jobStart+awaitGate+"head -c 100000 /dev/zero; exit 7")
	d.run("b", "--queue", "narrow")
	d.awaitStart("a")
	d.Tasks(t, "wait", "a", "--until-output", "first")
	d.fill()
	d.openGate()
	d.expect(7, "tasks.0.status,tasks.0.result.exit_code", `"failed",7`, "wait", "a")
	out := d.Tasks(t, "output", "a")
	missing := len("first\n") + 100000 - len(out.Stdout)
	if !strings.HasPrefix(out.Stdout, "first\n") || missing <= 0 || !strings.Contains(out.Stderr, "missing") {
		t.Errorf("%d bytes are missing, and stderr has: %s", missing, out.Stderr)
	}
	d.expect(0, "dropped_bytes", fmt.Sprint(missing), "output", "a", "--max-bytes", "1M")

	// The outcome has been shown, so it is too late to change it.
	if out := d.Try("cancel", "a"); out.Code != 69 || !strings.Contains(out.Stderr, "already finished (failed)") {
		t.Errorf("cancel: exit code %d: %s", out.Code, out.Stderr)
	}

	d.makeRoom()
	d.awaitQuiet() // no command is needed
	if len(d.entries("end", "b")) != 1 {
		t.Error("the queue did not go on")
	}
	d.stored("a", "status,exit_code,output_bytes", `"failed",7,100006`)
	if d.list()["a"].Get("result.resources.peak_memory_bytes").Int() == 0 {
		t.Error("only the gist of the outcome was stored")
	}
	d.expect(0, "dropped_bytes", fmt.Sprint(missing), "output", "a", "--max-bytes", "1M")
}

func TestFullDiskKeepsAnAgentsVerdict(t *testing.T) {
	d := newSmallDisk(t)
	d.Tasks(t, "run", "--id", "a", "--agent", "envelope", "-c", jobStart+awaitGate+
		`echo '{"version":1,"type":"turn.result","payload":{"status":"failed","summary":"gave up","error":{"code":"no_quota"}}}'`)
	d.awaitStart("a")
	d.fill()
	d.openGate()
	d.expect(125, "tasks.0.status,tasks.0.result.error.code", `"failed","no_quota"`, "wait", "a")
	d.makeRoom()
	d.awaitQuiet()
	d.stored("a", "status,exit_code,error.code,summary", `"failed",0,"no_quota","gave up"`)
}

// cancelTreeOn cancels a parent, its running child and its queued child, after spoil.
func cancelTreeOn(d *smallDisk, spoil func(), want string) {
	cancelTree().setUp(d.client)
	spoil()
	out := d.expect(0, "cancelled_ids,persistence_warning.failed_count,persistence_warning.failures.#.task_id", want, "cancel", "a")
	if !strings.Contains(out.Stderr, "could not be stored") || !strings.Contains(out.Field("persistence_warning.failures.0.error").Str, "full") {
		d.t.Errorf("the warning does not say why:\n%s%s", out.Stdout, out.Stderr)
	}
	for _, p := range d.Processes() {
		if pid := fmt.Sprint(p.PID); pid == d.entries("start", "a")[0] || pid == d.entries("start", "b")[0] {
			d.t.Errorf("process %s has survived", pid)
		}
	}
}

func (d *smallDisk) checkTreeStored() {
	d.awaitQuiet()
	for id, by := range map[string]string{"a": "user", "b": "task:a", "c": "task:a"} {
		d.stored(id, "status,shutdown_origin,error.code", `"cancelled","targeted","shutdown"`)
		d.expect(0, "stop.requested_by", `"`+by+`"`, "status", id)
		d.expect(0, "type", `"task.stop_requested"`, "events", id, "--type", "task.stop_requested")
	}
	d.checkNoSecret()
}

func TestFullDiskCancelThenPrune(t *testing.T) {
	d := newSmallDisk(t)
	d.Tasks(t, "run", "--id", "old", "--wait", "-c", "head -c 300000 /dev/zero")
	cancelTreeOn(d, d.fill, `["a","b","c"],3,["a","b","c"]`)
	for _, id := range []string{"a", "b", "c"} {
		d.expect(0, "status,result.shutdown_origin", `"cancelled","targeted"`, "status", id)
		d.expect(130, "tasks.0.status", `"cancelled"`, "wait", id)
	}
	d.expect(0, "active", "0", "ls")
	d.expect(0, "removed_ids", `["old"]`, "prune", "--older-than", "0")
	d.checkTreeStored()
	if len(d.entries("start", "c")) > 0 {
		t.Error("the queued child ran")
	}
}

// With no inode for a note, the request reaches the supervisors through their FIFOs alone.
func TestFullDiskCancelWithNoInodes(t *testing.T) {
	d := newSmallDisk(t)
	cancelTreeOn(d, func() {
		d.Tasks(t, "cancel", "c") // a queued task has no process to tell
		d.fillInodes()
	}, `["a","b"],2,["a","b"]`)
	d.makeRoom()
	d.awaitQuiet()
	d.stored("a", "status,shutdown_origin", `"cancelled","targeted"`)
	d.stored("b", "status,shutdown_origin", `"cancelled","targeted"`)
}

// A replay that finds nothing lost must need no room, or not even prune could run.
func TestFullDiskAtReboot(t *testing.T) {
	d := newSmallDisk(t)
	finished("a")(d.client)
	d.fill()
	d.referee.locked(func() { d.referee.boot = "second-boot" })
	d.expect(0, "removed_ids", `["a"]`, "prune", "--older-than", "0")
}

func TestFullDiskCancelOutlastsReboot(t *testing.T) {
	d := newSmallDisk(t)
	d.Tasks(t, "run", "--id", "old", "--wait", "-c", "head -c 300000 /dev/zero")
	cancelTreeOn(d, d.fill, `["a","b","c"],3,["a","b","c"]`)
	for _, p := range d.Processes() {
		must(t, proc.Signal(p, syscall.SIGKILL))
	}
	d.awaitQuiet()
	d.referee.locked(func() { d.referee.boot = "second-boot" })
	d.expect(0, "tasks.#.status", `["cancelled","cancelled","cancelled","completed"]`, "ls")
	d.expect(0, "removed_ids", `["old"]`, "prune", "--older-than", "0")
	d.list()
	d.checkTreeStored()
}

func delta(text string) string {
	return `echo '{"version":1,"type":"message.delta","payload":{"text":"'` + text + `'"}}'; `
}

func TestFullDiskKeepsAnAnswerAndARetry(t *testing.T) {
	d := newSmallDisk(t)
	const failOnce = `[ -e tried ] && exit; touch tried; `
	d.Tasks(t, "run", "--id", "retried", "--retries", "1", "--backoff", "0", "-c", failOnce+jobStart+`until [ -e full ]; do sleep .02; done; exit 7`)
	d.Tasks(t, "run", "--id", "a", "--agent", "envelope", "-c", delta("do")+jobStart+awaitGate+delta("-NOT")+delta("-delete"))
	d.awaitStart("retried")
	d.awaitStart("a")
	d.fill()
	d.write("full", "")
	d.openGate()
	if out := d.expect(0, "tasks.0.status", `"completed"`, "wait", "a"); !out.Field("tasks.0.result.warning").Exists() {
		t.Errorf("nothing says that the answer is not whole yet: %s", out.Stdout)
	}
	d.expect(75, "tasks", "", "wait", "retried", "--timeout", "300ms")
	d.makeRoom()
	d.awaitQuiet()
	d.stored("a", "output,dropped_events,warning", `"do-NOT-delete",0`)
	d.expect(0, "status,attempt", `"completed",2`, "status", "retried")
}

// Room is made just as the supervisor turns to storing the outcome without the answer.
func TestRoomAtTheLastMomentKeepsAnAnswer(t *testing.T) {
	d := newSmallDisk(t)
	d.Tasks(t, "run", "--id", "a", "--agent", "envelope", "-c", jobStart+awaitGate+delta("whole"))
	d.awaitStart("a")
	full := true
	d.referee.locked(func() {
		d.referee.noRoom = func(action, path string) bool {
			full = full && !strings.Contains(path, "result.json")
			return full && action == "create" && strings.Contains(path, "answer")
		}
	})
	d.openGate()
	d.awaitQuiet()
	d.stored("a", "output,dropped_events,warning", `"whole",0`)
}

func TestAnswerThatNeverFitsIsSaidToBeCut(t *testing.T) {
	d := newSmallDisk(t)
	d.Tasks(t, "run", "--id", "a", "--agent", "envelope", "--max-output", "64K", "-c", jobStart+awaitGate+
		`printf '{"version":1,"type":"turn.result","payload":{"status":"succeeded","output":"%0600000d"}}\n' 0`)
	d.awaitStart("a")
	d.openGate()
	d.awaitQuiet()
	d.stored("a", "status,dropped_events,warning", `"completed",1,"part of the answer could not be stored"`)
}
