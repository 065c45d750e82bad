package task

import (
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Allow is what an agent may do without asking. Empty leaves that to the agent's own settings.
type Allow string

// Each level includes those above it.
const (
	AllowRead Allow = "read"
	AllowEdit Allow = "edit" // files in its directory
	AllowAll  Allow = "all"  // any command
)

// AllowLevels lists the levels, from the least.
func AllowLevels() []Allow { return []Allow{AllowRead, AllowEdit, AllowAll} }

// ParseAllow reads a level.
func ParseAllow(text string) (Allow, error) {
	level := Allow(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(AllowLevels(), level) {
		return "", fault.Invalidf("%s is not read, edit or all", textutil.Quote(text))
	}
	return level, nil
}
