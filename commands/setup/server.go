package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tasks/commands/setup/settings"
)

const serverName = "tasks"

// pageSize leaves room for escapes below the 40 KB at which codex and gemini cut a result.
const pageSize = "16KiB"

// server is the part of an MCP server's entry that all the agents share.
type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// mergeServer registers the MCP server, and returns the flags that choose its root and owner.
func (a *Agent) mergeServer(d *settings.Document, o Options) (scope []string, err error) {
	path := settings.Path{a.serverTable, serverName}
	old, err := settings.Get[*server](d, path)
	if err != nil {
		return nil, err
	}
	if old != nil && !old.isOurs(o.Binary) {
		return nil, fmt.Errorf("%s is a server that does not run tasks mcp directly", path)
	}
	if err := settings.Set(d, path.At("command"), o.Binary); err != nil {
		return nil, err
	}
	args := arguments{d, path.At("args")}
	if old == nil {
		if err := settings.Append(d, args.path, "mcp"); err != nil {
			return nil, err
		}
	}
	for _, flag := range []struct{ name, given string }{{"--dir", o.Dir}, {"--owner", o.Owner}} {
		value, err := args.merge(flag.name, flag.given, "")
		if err != nil {
			return nil, err
		}
		if value != "" {
			scope = append(scope, flag.name, value)
		}
	}
	if _, err := args.merge("--page-size", "", pageSize); err != nil {
		return nil, err
	}
	if a.passVariables == nil {
		return scope, nil
	}
	return scope, a.passVariables(d, path)
}

func (s *server) isOurs(binary string) bool {
	return namesBinary(s.Command, binary) && slices.Contains(s.Args, "mcp")
}

// namesBinary reports whether a command is this program, wherever it was installed then.
func namesBinary(command, binary string) bool {
	name := filepath.Base(command)
	return name == "tasks" || name == filepath.Base(binary)
}

// arguments is the server's list of them.
type arguments struct {
	document *settings.Document
	path     settings.Path
}

// merge gives a flag the first of these that is not empty, and returns it: the given value,
// the one that it has, and the fallback.
func (a arguments) merge(flag, given, fallback string) (string, error) {
	words, err := settings.Get[[]string](a.document, a.path)
	if err != nil {
		return "", err
	}
	for i, word := range words {
		prefix := ""
		if strings.HasPrefix(word, flag+"=") {
			prefix = flag + "="
		} else if i == 0 || words[i-1] != flag {
			continue
		}
		value := cmp.Or(given, word[len(prefix):])
		return value, settings.Set(a.document, a.path.Index(i), prefix+value)
	}
	value := cmp.Or(given, fallback)
	if value == "" {
		return "", nil
	}
	return value, settings.Append(a.document, a.path, flag, value)
}
