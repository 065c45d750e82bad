package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"tasks/commands/setup/settings"
	"tasks/taskfs/textutil"
)

// trustHooks stores in codex's config.toml the hashes without which it skips a hook in silence.
// It vouches only for a hook that is exactly as setup writes it, and reports whether all were.
func (a *Agent) trustHooks(config, hooksFile *settings.File, hooks []installedHook) (all bool, err error) {
	source, err := a.hookSource(hooksFile.Path)
	if err != nil {
		return false, err
	}
	all = true
	for _, hook := range hooks {
		if !isPristine(hooksFile.Document, hook) {
			all = false
			continue
		}
		hash, err := hookHash(hook)
		if err != nil {
			return false, err
		}
		key := fmt.Sprintf("%s:%s:%d:%d", source, snakeCase(hook.event), hook.group, hook.handler)
		if err := settings.Set(config.Document, settings.Path{"hooks", "state", key, "trusted_hash"}, hash); err != nil {
			return false, err
		}
	}
	return all, nil
}

// hookSource is codex's name for hooks.json. It resolves the links in CODEX_HOME, and no others.
func (a *Agent) hookSource(path string) (string, error) {
	if os.Getenv(a.homeVariable) == "" {
		return path, nil
	}
	dir, err := settings.Resolve(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), err
}

// isPristine reports whether a hook has its command, and no matcher or other setting.
func isPristine(d *settings.Document, hook installedHook) bool {
	group, err := settings.Get[map[string]json.RawMessage](d, hook.groupPath())
	if err != nil || len(group) != 1 {
		return false
	}
	handler, err := settings.Get[map[string]string](d, hook.groupPath().At("hooks").Index(hook.handler))
	return err == nil && len(handler) == 2 && handler["command"] == hook.command
}

// hookHash digests what codex does: the hook with its defaults filled in, as compact JSON
// with sorted keys.
func hookHash(hook installedHook) (string, error) {
	command, err := textutil.JSON(hook.command)
	if err != nil {
		return "", err
	}
	const identity = `{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":600,"type":"command"}]}`
	text := fmt.Sprintf(identity, snakeCase(hook.event), command)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))), nil
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}
