package vm

import (
	"strings"
	"testing"
)

// hog is a shell line that holds 60 MiB until it is killed.
const hog = `perl -e '$x = "x"; $x x= 60 << 20; sleep 600'`

func (s *session) expect(script, want string) {
	s.t.Helper()
	if got := s.run(script); !strings.Contains(got, want) {
		s.t.Errorf("%s\nprinted %q, want %q in it", script, got, want)
	}
}

// awaitNoScopes returns when systemd has removed every scope that tasks asked for.
func (t trial) awaitNoScopes() {
	t.Helper()
	t.asRoot(`await sh -c '! find /sys/fs/cgroup/user.slice -name "tasks-*.scope" | grep .'`)
}

// TestMemoryScope has the kernel enforce --memory.
func TestMemoryScope(t *testing.T) {
	tr := newTrial(t)
	s := tr.login()
	const overLimit = "failed memory_limit"
	// The kernel kills only perl. The first task's scope is then empty, and the second's shell would go on.
	s.expect("tasks run -w --id alone --memory 30M -c "+quote("exec "+hog)+" || echo exit $?", "exit 137")
	s.expect("tasks run -w --id among --memory 30M -c "+quote("trap '' TERM; sleep 600 & "+hog+"; wait")+" || echo exit $?", "exit 137")
	s.expect(`tasks run -w --id shot --memory 30M -c 'kill -KILL $$' || echo exit $?`, "exit 137")
	// The page cache is the kernel's to take back.
	s.expect(`tasks run -w --id fits --memory 30M --nice 5 -c 'dd if=/dev/zero of=big bs=1M count=40 oflag=dsync status=none; rm big
		echo $(nice) $(cat /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/memory.max)'`, "5 31457280")
	s.expect("tasks status fits", "enforced by the kernel")
	s.expect("unshare -Urm tasks run -w --id boxed --memory 30M -c "+quote("cat /proc/self/cgroup; "+hog)+" || :", s.cgroup)

	tasks := s.tasks()
	for id, want := range map[string]struct{ ending, enforcer string }{
		"alone": {overLimit, "kernel"},
		"among": {overLimit, "kernel"},
		"shot":  {"failed signaled", "kernel"},
		"fits":  {completed, "kernel"},
		"boxed": {overLimit, "supervisor"},
	} {
		tr.expectEnding(tasks, id, want.ending)
		if got := tasks[id].Get("memory_enforced_by").Str; got != want.enforcer {
			t.Errorf("the limit of %s was enforced by %q, want the %s: %s", id, got, want.enforcer, tasks[id].Raw)
		}
	}
	tr.awaitNoScopes()
}

// TestScopeOutlivesLogout follows doctor's advice, and logs out on a running task and a queued one.
func TestScopeOutlivesLogout(t *testing.T) {
	tr := newTrial(t)
	s := tr.login()
	s.expect("tasks doctor", "to keep them, run: tasks config scope on && loginctl enable-linger")
	s.expect("tasks config scope on; tasks doctor", "your last logout would kill running tasks")
	tr.asRoot("loginctl enable-linger user")
	defer tr.asRoot("loginctl disable-linger user")
	if got := s.run("tasks doctor"); strings.Contains(got, "logout") {
		t.Errorf("doctor still warns: %s", got)
	}
	s.expect("unshare -Urm tasks run -w -- cat /proc/self/cgroup", s.cgroup)

	s.run(`mkfifo go
		tasks run --queue one --id first -c 'cat /proc/self/cgroup go'
		tasks run --queue one --id second --on-finish 'note hook second' -- cat /proc/self/cgroup`)
	s.logout()
	tr.asRoot("timeout 60 sh -c " + quote(": >"+quote(tr.dir+"/go")))
	tr.awaitNote("hook second")

	s = tr.login()
	tasks := s.tasks()
	scopes := map[string]bool{}
	for _, id := range []string{"first", "second"} {
		tr.expectEnding(tasks, id, completed)
		cgroup := tasks[id].Get("result.output").Str
		if !strings.Contains(cgroup, "/tasks-") || scopes[cgroup] {
			t.Errorf("%s ran in %s, which is not a scope of its own", id, cgroup)
		}
		scopes[cgroup] = true
	}
	tr.awaitNoScopes()
}
