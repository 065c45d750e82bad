package exec

import (
	"errors"

	"tasks/exec/proc"
)

// logoutAdvice says when a logout would kill the tasks that are submitted from here, and what to
// do about it. It is empty if none would.
func logoutAdvice(scope bool) string {
	noScopes := proc.CheckScopes()
	login, err := proc.ReadLogin()
	if err != nil && !errors.Is(err, proc.ErrNoLogind) && !errors.Is(noScopes, proc.ErrSandboxed) {
		return "cannot tell whether a logout would kill tasks: " + err.Error()
	}
	return adviseOnLogout(login, scope, noScopes)
}

func adviseOnLogout(login proc.Login, scope bool, noScopes error) string {
	const (
		linger   = "loginctl enable-linger"
		setScope = "tasks config scope on"
		anyKills = "a logout would kill the tasks of this session (KillUserProcesses); "
	)
	scoped := scope && noScopes == nil
	switch {
	case (scoped || login.UnderUserManager) && !login.Lingers:
		return "your last logout would kill running tasks; to keep them, run: " + linger
	case scoped:
		return ""
	case login.KilledWithSession && noScopes != nil:
		return anyKills + "the setting scope cannot help, since " + noScopes.Error()
	case login.KilledWithSession && login.Lingers:
		return anyKills + "to keep them, run: " + setScope
	case login.KilledWithSession:
		return anyKills + "to keep them, run: " + setScope + " && " + linger
	case scope:
		return "the setting scope has no effect here, since " + noScopes.Error()
	}
	return ""
}
