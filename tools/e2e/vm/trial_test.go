package vm

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// awaitNoHelpers is a script that ends when every supervisor, launcher and hook runner has.
const awaitNoHelpers = `await sh -c '! pgrep -f "^[^ ]*tasks __"'`

// trial is one test's directory in the guest, which holds its root and its ledger.
type trial struct {
	*testing.T
	dir string
}

// newTrial makes the directory. When the test ends, doctor must be content with the root there,
// no helper may be left, and the user is logged out.
func newTrial(t *testing.T) trial {
	if *guestDir == "" {
		t.Skip("run tools/vm-test")
	}
	if guest == nil {
		powerOn(t)
	}
	tr := trial{t, path.Join("/home/user", t.Name())}
	tr.asRoot(fmt.Sprintf("rm -rf %[1]s; runuser -u user -- mkdir -p %[1]s; sync", quote(tr.dir)))
	t.Cleanup(tr.end)
	return tr
}

func (t trial) end() {
	if guest == nil {
		return
	}
	if t.Failed() {
		defer t.dropGuest()
		t.Log(t.asRoot("cd " + quote(t.dir) + "; ps -u user -o pid,stat,unit,args || :; tail -n 20 root/helpers.log || :"))
		return
	}
	t.asRoot(awaitNoHelpers)
	t.asRoot("runuser -u user -- tasks --dir " + quote(t.dir+"/root") + " doctor")
	t.asRoot(`for socket in /run/*.ssh; do [ ! -S "$socket" ] || ssh -S "$socket" -O exit 127.0.0.1; done`)
}

// dropGuest spares the next test whatever a failed one has left running.
func (t trial) dropGuest() {
	guest.close()
	guest = nil
}

// asRoot runs a bash script that must succeed, and returns its stdout without the last newlines.
func (t trial) asRoot(script string) string {
	t.Helper()
	var stdout strings.Builder
	err := guest.stream(script, func(line string) { stdout.WriteString(line + "\n") })
	if err != nil {
		t.Fatalf("%s\n%s%v", script, stdout.String(), err)
	}
	return strings.TrimRight(stdout.String(), "\n")
}

// ledger counts the lines that commands have written with note. It does not invoke tasks.
func (t trial) ledger() map[string]int {
	t.Helper()
	counts := map[string]int{}
	for line := range strings.SplitSeq(t.asRoot("cat "+quote(t.dir+"/ledger")), "\n") {
		if note, whole := strings.CutSuffix(line, ";"); whole && !strings.Contains(note, "\x00") {
			counts[note]++
		} else if line != "" {
			t.Logf("a cut has torn a line of the ledger: %q", line)
		}
	}
	return counts
}

// record reads a task's task.json. It does not invoke tasks.
func (t trial) record(id string) gjson.Result {
	t.Helper()
	return gjson.Parse(t.asRoot("cat " + quote(t.dir) + "/root/tasks/default/*/" + id + "/task.json"))
}

// awaitNote waits for a line of the ledger. It does not invoke tasks, which would set the queue going.
func (t trial) awaitNote(line string) {
	t.Helper()
	t.asRoot("await grep -aFx " + quote(line+";") + " " + quote(t.dir+"/ledger"))
}

// session is a login of the ordinary user, through sshd, PAM and logind.
type session struct {
	t      trial
	ssh    string // the command that reaches it
	cgroup string // of its scope
}

var logins int

func (t trial) login() *session {
	t.Helper()
	logins++
	s := &session{t: t, ssh: fmt.Sprintf("ssh -S /run/%d.ssh user@127.0.0.1", logins)}
	t.asRoot(s.ssh + " -M -N -f >/dev/null")
	s.cgroup = s.run("cut -d: -f3 /proc/self/cgroup")
	if !strings.HasPrefix(path.Base(s.cgroup), "session-") {
		t.Fatalf("the login is in %s, not in a session's scope", s.cgroup)
	}
	return s
}

// logout returns when logind has ended every process of the session.
func (s *session) logout() {
	s.t.Helper()
	s.t.asRoot(s.ssh + " -O exit; await test ! -e /sys/fs/cgroup" + s.cgroup)
}

// run is asRoot for the session's user, in the trial's directory and with its root.
func (s *session) run(script string) string {
	s.t.Helper()
	return s.t.asRoot(s.command(script))
}

func (s *session) command(script string) string {
	return s.ssh + " " + quote("set -euo pipefail; cd "+quote(s.t.dir)+"; export TASKS_DIR=$PWD/root\n"+script)
}

// runUntilCut passes on the lines of a script, until each has had the power cut. Then it boots again.
func (s *session) runUntilCut(script string, each func(line string)) {
	s.t.Helper()
	err := guest.stream(s.command(script), each)
	if !errors.Is(err, errOff) {
		s.t.Fatalf("%s\nended before the cut: %v", script, err)
	}
	powerOn(s.t.T)
}

// tasks is one invocation of ls, by task id.
func (s *session) tasks() map[string]gjson.Result {
	s.t.Helper()
	byID := map[string]gjson.Result{}
	for _, task := range gjson.Get(s.run("tasks ls --all --json"), "tasks").Array() {
		byID[task.Get("task_id").Str] = task
	}
	return byID
}

// The endings that the tests expect.
const (
	completed  = "completed"
	lost       = "failed worker_lost"
	targeted   = "cancelled shutdown targeted"
	terminated = "cancelled shutdown process"
)

// ending is a task's status, followed by any error code and origin.
func ending(task gjson.Result) string {
	return strings.TrimSpace(fmt.Sprint(task.Get("status"), " ", task.Get("result.error.code"), " ", task.Get("result.shutdown_origin")))
}

func (t trial) expectEnding(tasks map[string]gjson.Result, id, want string) {
	t.Helper()
	if got := ending(tasks[id]); got != want {
		t.Errorf("%s is %q, want %q: %s", id, got, want, tasks[id].Raw)
	}
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
