package exec

import (
	"strings"
	"testing"

	"tasks/exec/proc"
)

func TestAdviseOnLogout(t *testing.T) {
	for _, c := range []struct {
		name     string
		login    proc.Login
		scope    bool
		noScopes error
		want     string // how the advice ends
	}{
		{"nothing kills", proc.Login{}, false, nil, ""},
		{"no systemd", proc.Login{}, false, proc.ErrNoUserManager, ""},
		{"a session that kills", proc.Login{KilledWithSession: true}, false, nil, "scope on && loginctl enable-linger"},
		{"the same, lingering", proc.Login{KilledWithSession: true, Lingers: true}, false, nil, "run: tasks config scope on"},
		{"the same, with scopes", proc.Login{KilledWithSession: true, Lingers: true}, true, nil, ""},
		{"the same, in a sandbox", proc.Login{KilledWithSession: true, Lingers: true}, true, proc.ErrSandboxed, "never gets a scope"},
		{"scopes without lingering", proc.Login{}, true, nil, "run: loginctl enable-linger"},
		{"a desktop's terminal", proc.Login{UnderUserManager: true}, false, nil, "run: loginctl enable-linger"},
		{"the same, lingering", proc.Login{UnderUserManager: true, Lingers: true}, false, nil, ""},
		{"the setting without systemd", proc.Login{}, true, proc.ErrNoUserManager, "no systemd user manager is running"},
	} {
		got := adviseOnLogout(c.login, c.scope, c.noScopes)
		if !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want it to end in %q", c.name, got, c.want)
		}
	}
}
