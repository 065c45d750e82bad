package vm

import (
	"flag"
	"fmt"
	"testing"
)

var logouts = flag.Int("logouts", 2, "how many times to log out under each kind of command")

// occupants are commands that hold a slot until systemd signals them and their supervisor. The
// sooner one ends, the likelier its supervisor sees that before its own signal. Each notes its start
// when it is ready for the signal.
var occupants = []struct{ name, line string }{
	{"dies", `note ran $TASKS_ID; exec sleep 600`},
	{"exits", `trap "exit 0" TERM HUP; note ran $TASKS_ID; sleep 600 & wait`},
	{"lingers", `trap "" TERM HUP; note ran $TASKS_ID; exec sleep 600`},
}

// occupy starts a task in a queue, and waits until its command is ready.
func (s *session) occupy(queue, id, line string) {
	s.t.Helper()
	s.run(fmt.Sprintf("tasks run --queue %s --id %s --grace 1 -c %s", queue, id, quote(line)))
	s.t.awaitNote("ran " + id)
}

// expectQueued reads the records themselves, since any invocation would start the tasks.
func (t trial) expectQueued(ids ...string) {
	t.Helper()
	ledger := t.ledger()
	for _, id := range ids {
		record := t.record(id)
		if record.Get("status").Str != "queued" || ledger["ran "+id] > 0 {
			t.Errorf("%s did not stay queued, and ran %d times: %s", id, ledger["ran "+id], record.Raw)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}

// expectDrained invokes tasks once, and expects that to run each of the tasks once.
func (s *session) expectDrained(ids ...string) {
	s.t.Helper()
	s.run("tasks ls")
	for _, id := range ids {
		s.t.awaitNote("hook " + id)
	}
	tasks := s.tasks()
	ledger := s.t.ledger()
	for _, id := range ids {
		s.t.expectEnding(tasks, id, completed)
		if ledger["ran "+id] != 1 || ledger["hook "+id] != 1 {
			s.t.Errorf("%s ran %d times, and its hook %d", id, ledger["ran "+id], ledger["hook "+id])
		}
	}
}

// TestLogout queues a, b and c, and logs out under KillUserProcesses=yes.
func TestLogout(t *testing.T) {
	tr := newTrial(t)
	s := tr.login()
	for n := range *logouts {
		for _, occupant := range occupants {
			round := fmt.Sprint(occupant.name, n)
			a, b, c := round+"-a", round+"-b", round+"-c"
			s.occupy("one", a, occupant.line)
			s.run(fmt.Sprintf("submit %s --queue one; submit %s --queue one", b, c))
			s.logout()
			tr.expectQueued(b, c)

			s = tr.login()
			s.expectDrained(b, c)
			tr.expectEnding(s.tasks(), a, terminated)
			t.Logf("%s: the queue went on at the next login", round)
		}
	}
}

// TestTwoSessions queues a task behind that of another session, which then ends it or logs out.
func TestTwoSessions(t *testing.T) {
	tr := newTrial(t)
	mine := tr.login()
	other := tr.login()
	for _, step := range []struct {
		id       string
		freeSlot func()
	}{
		{"after-cancel", func() { other.run("tasks cancel after-cancel-blocker") }},
		{"after-logout", other.logout},
	} {
		other.occupy("one", step.id+"-blocker", occupants[0].line)
		mine.run(fmt.Sprintf(`tasks run --queue one --id %[1]s --on-finish 'cut -d: -f3 /proc/self/cgroup >%[1]s.hook; note hook %[1]s' \
			-- cut -d: -f3 /proc/self/cgroup`, step.id))
		step.freeSlot()
		tr.awaitNote("hook " + step.id)

		if got := mine.run("tasks output " + step.id); got != mine.cgroup {
			t.Errorf("%s ran in %s, want %s", step.id, got, mine.cgroup)
		}
		if got := mine.run("cat " + step.id + ".hook"); got != mine.cgroup {
			t.Errorf("the hook of %s ran in %s, want %s", step.id, got, mine.cgroup)
		}
	}
}
