// Package layers checks that the product's imports run one way.
package layers

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// layers lists the packages from the top. Each may import only those on a later line.
// Test files and tools/ may import anything.
var layers = [][]string{
	{"."},
	{"commands"},
	{"commands/mcp", "commands/setup", "commands/top"},
	{"commands/setup/settings"},
	{"commands/cli"},
	{"commands/render"},
	{"completions"},
	{"exec/supervisor", "exec/launcher", "exec/retention"},
	{"exec"},
	{"exec/engine"},
	{"exec/project"},
	{"exec/request"},
	{"exec/ready"},
	{"exec/output"},
	{"exec/request/option", "exec/request/item"},
	{"exec/backend/registry"},
	{"exec/backend/local", "exec/backend/slurm"},
	{"exec/backend"},
	{"exec/agent/acp", "exec/terminal"},
	{"exec/terminal/screen"},
	{"exec/agent", "exec/shell", "exec/worktree"},
	{"exec/proc"},
	{"taskfs"},
	{"taskfs/index"},
	{"taskfs/journal"},
	{"taskfs/ipc"},
	{"taskfs/tasklog"},
	{"taskfs/disk"},
	{"taskfs/parallel"},
	{"taskfs/crash", "taskfs/warmup"},
	{"taskfs/task"},
	{"taskfs/units"},
	{"taskfs/textutil"},
	{"taskfs/fault", "taskfs/stack"},
}

// depth is -1 for a package that is not listed.
func depth(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) })
}

// violations reads the sources itself, so that it sees the files of every system and build tag.
func violations(t *testing.T, module fs.FS) (found []string) {
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && exempt(name):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			found = append(found, violationsIn(t, module, name)...)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func exempt(dir string) bool {
	hidden := dir != "." && strings.HasPrefix(dir, ".")
	return hidden || dir == "tools" || dir == "vendor" || dir == "testdata"
}

func violationsIn(t *testing.T, module fs.FS, name string) (found []string) {
	own := depth(path.Dir(name))
	if own < 0 {
		return []string{name + " is in no layer"}
	}
	source, err := fs.ReadFile(module, name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "tasks/")
		if ours && depth(imported) <= own {
			found = append(found, fmt.Sprintf("%s imports %s, which is in no lower layer", name, imported))
		}
	}
	return found
}

func TestImportsRunOneWay(t *testing.T) {
	for _, violation := range violations(t, os.DirFS("../..")) {
		t.Error(violation)
	}
}

func TestViolationsAreFound(t *testing.T) {
	importing := func(pkg string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "package p; import %q", pkg)}
	}
	got := violations(t, fstest.MapFS{
		"exec/agent/beside.go": importing("tasks/exec/worktree"),
		"exec/down.go":         importing("tasks/taskfs"),
		"exec/tool.go":         importing("tasks/tools/history"),
		"exec/up_darwin.go":    importing("tasks/commands"),
		"exec/up_test.go":      importing("tasks/commands"),
		"stray/stray.go":       importing("fmt"),
		"tools/free/free.go":   importing("tasks/commands"),
	})
	want := []string{
		"exec/agent/beside.go imports exec/worktree, which is in no lower layer",
		"exec/tool.go imports tools/history, which is in no lower layer",
		"exec/up_darwin.go imports commands, which is in no lower layer",
		"stray/stray.go is in no layer",
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}
