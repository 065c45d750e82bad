package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// feedsShell reports whether the text of a node's child is piped or redirected to a shell, as its script.
func feedsShell(node, child syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.BinaryCmd:
		return (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) && child == node.X && runsStdin(node.Y)
	case *syntax.Stmt:
		redirect, ok := child.(*syntax.Redirect)
		return ok && (redirect.Op == syntax.WordHdoc || isCommandOutput(redirect.Word)) && runsStdin(node)
	}
	return false
}

// isCommandOutput reports whether a word is <(…).
func isCommandOutput(word *syntax.Word) bool {
	subst, ok := word.Parts[0].(*syntax.ProcSubst)
	return ok && subst.Op == syntax.CmdIn
}

// runsStdin reports whether any command of a statement reads its script from stdin.
func runsStdin(stmt *syntax.Stmt) bool {
	for node := range syntax.Preorder(stmt) {
		call, ok := node.(*syntax.CallExpr)
		if ok && (scriptIsStdin(call.Args) || scriptIsStdin(withoutVanishing(call.Args))) {
			return true
		}
	}
	return false
}

func scriptIsStdin(words []*syntax.Word) bool {
	args := commandOf(words)
	file, runsOne := scriptFile(args)
	return runsOne && (file == len(args) || args[file] == "/dev/stdin" || args[file] == "/dev/fd/0")
}

// scriptFile finds the argument that names the script which a command has a shell read. The index
// is len(args) if the script is stdin.
func scriptFile(args []string) (index int, runsOne bool) {
	program := launcherWords(args)
	if program == len(args) {
		return 0, false
	}
	if !isShell(args[program]) && !isSource(args[program]) {
		return 0, false
	}
	letters, operand := splitOptions(args[program+1:])
	if strings.Contains(letters, "s") {
		return len(args), true
	}
	return program + 1 + operand, !strings.Contains(letters, "c")
}

func isSource(name string) bool { return name == "." || name == "source" }
