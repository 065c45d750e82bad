package engine

import (
	"fmt"
	"strings"

	"tasks/exec/proc"
)

// With the setting scope, each helper starts in a systemd scope of its own, and so outside the
// login session of whoever started it. What it forks is in that scope too.

// scopesHelpers reports whether the helpers that this process starts get scopes.
func (e *Engine) scopesHelpers() bool {
	config, err := e.root.Config() // whoever needs a broken one says so
	return err == nil && config.Scope && proc.CheckScopes() == nil
}

// helperScope returns what puts a new helper in its scope, or nil if it gets none. That is done
// before the caller goes on, because the logout may follow at once. Retention is not worth that wait.
func (e *Engine) helperScope(role string, args, env []string) func(pid int) {
	if role == RoleRetention || !e.scopesHelpers() {
		return nil
	}
	subject := strings.ToValidUTF8(helperSubject(role, args[0]), "?")
	return func(pid int) {
		if err := (proc.Scope{Description: subject, Env: env}).Enclose(pid); err != nil {
			e.Warn(fmt.Errorf("%s has no scope, so a logout may end it: %w", subject, err))
		}
	}
}
