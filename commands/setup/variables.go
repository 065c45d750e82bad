package setup

import (
	"encoding/json"
	"slices"

	"tasks/commands/setup/settings"
)

// secrets let a task log in as an agent. Both codex and gemini hide them from a server.
func secrets() []string {
	return []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY",
		"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT",
	}
}

// plainVariables say which root, owner and parent are meant, and where agents find their
// settings and their models. Only codex hides them.
func plainVariables() []string {
	return []string{
		"TASKS_DIR", "TASKS_OWNER", "TASKS_ID", "TASKS_BIND_PID",
		"XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR",
		"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME",
		"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_LOCATION", "GOOGLE_GENAI_USE_VERTEXAI",
		"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy",
	}
}

// listVariables names what codex is to pass on.
func listVariables(d *settings.Document, server settings.Path) error {
	path := server.At("env_vars")
	listed, err := settings.Get[[]json.RawMessage](d, path) // an item may be a table
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(slices.Concat(plainVariables(), secrets()), func(name string) bool {
		return slices.ContainsFunc(listed, func(item json.RawMessage) bool { return string(item) == `"`+name+`"` })
	})
	return settings.Append(d, path, missing...)
}

// referToVariables has gemini fill in each secret when it starts. No value is written down.
func referToVariables(d *settings.Document, server settings.Path) error {
	given, err := settings.Get[map[string]string](d, server.At("env"))
	if err != nil {
		return err
	}
	for _, name := range secrets() {
		if _, ok := given[name]; ok {
			continue
		}
		if err := settings.Set(d, server.At("env", name), "$"+name); err != nil {
			return err
		}
	}
	return nil
}
