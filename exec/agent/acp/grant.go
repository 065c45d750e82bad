package acp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
)

// grants reports whether a level of --allow covers a call of some kind on some paths, for an agent
// that works in dir.
func grants(level task.Allow, kind sdk.ToolKind, paths []string, dir string) bool {
	if level == "" {
		return false
	}
	if level == task.AllowAll {
		return true
	}
	switch kind {
	case sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindThink:
		return true
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		outside := func(path string) bool { return !editable(path, dir) }
		return level == task.AllowEdit && len(paths) > 0 && !slices.ContainsFunc(paths, outside)
	default:
		return false
	}
}

// editable reports whether a path leads into dir. What is under .git does not count: to edit a hook
// or the config there is to run a command.
func editable(path, dir string) bool {
	// The system and the agent may disagree on where "link/.." leads.
	if path == "" || slices.Contains(strings.Split(path, "/"), "..") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	realDir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	realPath, err := resolve(filepath.Clean(path))
	if err != nil {
		return false
	}
	inside, err := filepath.Rel(realDir, realPath)
	if err != nil || !filepath.IsLocal(inside) {
		return false
	}
	return !slices.Contains(strings.Split(strings.ToLower(inside), "/"), ".git")
}

// resolve follows the links in an absolute path whose end need not exist yet.
func resolve(path string) (string, error) {
	existing := path
	for {
		_, err := os.Lstat(existing)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		existing = filepath.Dir(existing)
	}
	resolved, err := filepath.EvalSymlinks(existing)
	return filepath.Join(resolved, strings.TrimPrefix(path, existing)), err
}
