package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Programs lists the first few names that a line looks up with the PATH and in the directory that it
// was given. It stops where the line may change its PATH, and finds none in a line that does not parse.
func Programs(line string, limit int) (names []string) {
	file, err := parse(line, syntax.LangBash)
	if err != nil {
		return nil
	}
	var ownPath, moved bool
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			ownPath = ownPath || setsPath(node)
		case *syntax.CallExpr:
			name := calledName(node)
			ownPath = ownPath || name == "source" || name == "." || slices.ContainsFunc(node.Assigns, setsPath)
			moved = moved || name == "cd"
			elsewhere := ownPath || moved && strings.Contains(name, "/")
			if !elsewhere && isProgram(name) && len(names) < limit && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return !ownPath && len(names) < limit
	})
	return names
}

func setsPath(assign *syntax.Assign) bool { return assign.Name != nil && assign.Name.Value == "PATH" }

// calledName is empty unless a command's name is a plain word.
func calledName(call *syntax.CallExpr) string {
	for _, word := range call.Args {
		if name := word.Lit(); name != "exec" {
			return name
		}
	}
	return ""
}

// isProgram rules out the built-ins that PATH has namesakes of.
func isProgram(name string) bool {
	return !slices.Contains([]string{"", "[", "cd", "echo", "false", "kill", "printf", "pwd", "test", "true"}, name)
}
