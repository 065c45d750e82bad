// Package setup connects a coding agent to tasks: it registers the MCP server and the hooks in
// the agent's settings, and words the hooks' answers.
//
// Invariants:
//   - No file is written until all of them have been read and merged.
//   - It grants the agent no permission, and changes no setting of its sandbox.
//   - What the user has added to the server or to a hook stays.
package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tasks/commands/setup/settings"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Agent is what one program's settings and hooks look like.
type Agent struct {
	Name string

	homeVariable string // it moves the settings
	// locate names the files, given the user's home or the variable's value.
	locate       func(base string, moved bool) (serverFile, hooksFile string)
	serverFormat settings.Format
	serverTable  string
	events       hookEvents

	passVariables func(*settings.Document, settings.Path) error // nil if a server inherits everything
	trustsHooks   bool                                          // it runs only the hooks whose hash it has
	advice        []string
}

// hookEvents are an agent's names for the moments at which it hears news.
type hookEvents struct{ prompt, tool, stop string }

func (e hookEvents) all() []string { return []string{e.prompt, e.tool, e.stop} }

func agents() []Agent {
	claudeEvents := hookEvents{"UserPromptSubmit", "PostToolUse", "Stop"}
	return []Agent{{
		Name: "claude", homeVariable: "CLAUDE_CONFIG_DIR", locate: claudeFiles,
		serverFormat: settings.JSON{}, serverTable: "mcpServers", events: claudeEvents,
		advice: []string{`To use the tools unasked, add "mcp__tasks" to permissions.allow in settings.json.`},
	}, {
		Name: "codex", homeVariable: "CODEX_HOME", locate: codexFiles,
		serverFormat: settings.TOML{}, serverTable: "mcp_servers", events: claudeEvents,
		passVariables: listVariables, trustsHooks: true,
		advice: []string{
			`To use the tools unasked, set default_tools_approval_mode = "approve" under [mcp_servers.tasks].`,
			"Tasks get only a few basic variables and those in env_vars: add any others that they need.",
		},
	}, {
		Name: "gemini", homeVariable: "GEMINI_CLI_HOME", locate: geminiFiles,
		serverFormat: settings.JSON{}, serverTable: "mcpServers", events: hookEvents{"BeforeAgent", "AfterTool", "AfterAgent"},
		passVariables: referToVariables,
		advice: []string{
			`To use the tools unasked, set "trust": true in mcpServers.tasks.`,
			"gemini starts the server only in a trusted folder, and hides from it any secret that env does not name.",
		},
	}}
}

func claudeFiles(base string, moved bool) (serverFile, hooksFile string) {
	if moved {
		return filepath.Join(base, ".claude.json"), filepath.Join(base, "settings.json")
	}
	return filepath.Join(base, ".claude.json"), filepath.Join(base, ".claude", "settings.json")
}

func codexFiles(base string, moved bool) (serverFile, hooksFile string) {
	if !moved {
		base = filepath.Join(base, ".codex")
	}
	return filepath.Join(base, "config.toml"), filepath.Join(base, "hooks.json")
}

func geminiFiles(base string, _ bool) (serverFile, hooksFile string) {
	file := filepath.Join(base, ".gemini", "settings.json")
	return file, file
}

// Names lists the agents that can be set up.
func Names() (names []string) {
	for _, a := range agents() {
		names = append(names, a.Name)
	}
	return names
}

// Find returns the agent with a name.
func Find(name string) (*Agent, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return nil, fault.Invalidf("%s is not one of %s", textutil.Quote(name), strings.Join(Names(), ", "))
	}
	return &agents()[i], nil
}

// files names the agent's user-level settings.
func (a *Agent) files() (serverFile, hooksFile string, err error) {
	base := os.Getenv(a.homeVariable)
	moved := base != ""
	if !moved {
		base = os.Getenv("HOME")
	}
	if base == "" {
		return "", "", fault.Invalidf("the settings of %s cannot be found", a.Name).Hintf("set HOME or %s", a.homeVariable)
	}
	base, err = filepath.Abs(base)
	if err != nil {
		return "", "", err
	}
	serverFile, hooksFile = a.locate(base, moved)
	return serverFile, hooksFile, nil
}
