package engine

import (
	"fmt"
	"strings"

	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// With the setting scope, each helper starts in a systemd scope of its own, and so outside the
// login session of whoever started it. What it forks is in that scope too.

// usesScopes reports whether the helpers that this process starts get scopes.
func usesScopes(config task.Config) bool { return config.Scope && proc.CheckScopes() == nil }

// scopesHelpers is usesScopes with the settings as they are now.
func (s spawner) scopesHelpers() bool {
	config, err := s.root.Settings().Config() // whoever needs a broken one says so
	return err == nil && usesScopes(config)
}

// helperScope returns what puts a new helper in its scope, or nil if it gets none. That is done
// before the caller goes on, because the logout may follow at once. Retention is not worth that wait.
func (s spawner) helperScope(role string, args, env []string) func(pid int) {
	if role == RoleRetention || !s.scopesHelpers() {
		return nil
	}
	subject := strings.ToValidUTF8(helperSubject(role, args[0]), "?")
	return func(pid int) {
		if err := (proc.Scope{Description: subject, Env: env}).Enclose(pid); err != nil {
			s.Warn(fmt.Errorf("%s has no scope, so a logout may end it: %w", subject, err))
		}
	}
}
