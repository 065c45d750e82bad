package task

import (
	"fmt"
	"testing"
)

func TestWhoCanManageWhom(t *testing.T) {
	host := Space{Boot: "a", Namespace: HostNamespace}
	sandbox := Space{Boot: "a", Namespace: 7, Born: 100}
	successor := Space{Boot: "a", Namespace: 7, Born: 200}
	for name, c := range map[string]struct {
		caller, task Space
		is, manages  bool
	}{
		"a sandbox with no boot id, for the host": {Space{Namespace: 7, Born: 100}, host, false, false},
		"a container's boot id, for the host":     {Space{Boot: "c", BootMasked: true, Namespace: 7, Born: 100}, host, false, false},
		"the host with its boot id masked":        {Space{Boot: "c", BootMasked: true, Namespace: HostNamespace}, host, true, true},
		"a sandbox of unknown age":                {Space{Boot: "a", Namespace: 8}, sandbox, false, false},
		"the same sandbox":                        {sandbox, sandbox, true, true},
		"the host, for a sandbox":                 {host, sandbox, false, true},
		"a sandbox, for the host":                 {sandbox, host, false, false},
		"an older sandbox":                        {sandbox, Space{Boot: "a", Namespace: 8, Born: 200}, false, true},
		"a newer sandbox of the same number":      {successor, sandbox, false, false},
		"a sandbox, for a host of a past boot":    {sandbox, Space{Boot: "b", Namespace: HostNamespace}, false, true},
	} {
		if is, manages := c.caller.Is(c.task), c.caller.CanManage(c.task); is != c.is || manages != c.manages {
			t.Errorf("%s: Is = %v and CanManage = %v, want %v and %v", name, is, manages, c.is, c.manages)
		}
	}
}

// The first release names a bound set by this text.
func TestTextOfABinding(t *testing.T) {
	bind := Binding{Process{12, 34}, Space{Boot: "a", BootMasked: true, Namespace: 7, Born: 100}}
	if got, want := fmt.Sprint(bind), "{{12 34} {a 7 100}}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
