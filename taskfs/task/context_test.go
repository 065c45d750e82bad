package task_test

import (
	"testing"

	"tasks/taskfs/task"
)

func TestWhoMayStandIn(t *testing.T) {
	const host, sandbox task.ContextID = "host.0.a", "box.1.a"
	for name, c := range map[string]struct {
		caller, submitter task.ContextID
		want              bool
	}{
		"another login":                     {"host.0.b", host, true},
		"the host, for a sandbox":           {host, sandbox, false},
		"a sandbox, for the host":           {sandbox, host, false},
		"a container that was restarted":    {"box.2.b", sandbox, true},
		"a sandbox whose mounts changed":    {"other.1.a", sandbox, true},
		"another kind of sandbox":           {"other.2.a", sandbox, false},
		"the host, once it has moved there": {host, sandbox.MovedTo(host), true},
	} {
		if got := c.caller.ConfinedAs(c.submitter); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRlimitsReadBack(t *testing.T) {
	var limits task.Limits
	limits.SetRlimit("core", 0, task.Unlimited)
	limits.SetRlimit("cpu", task.Unlimited, task.Unlimited)
	limits.SetRlimit("nofile", 5, 5)
	limits.SetRlimit("nofile", 100, 200)
	if limits.Rlimits != "core=0:- nofile=100:200" {
		t.Errorf("stored as %q", limits.Rlimits)
	}
	for name, want := range map[string][2]uint64{"core": {0, task.Unlimited}, "cpu": {task.Unlimited, task.Unlimited}, "nofile": {100, 200}} {
		if soft, hard := limits.Rlimit(name); [2]uint64{soft, hard} != want {
			t.Errorf("%s is %d:%d", name, soft, hard)
		}
	}
}
