package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// feedsShell reports whether the text of a node's child is piped or redirected to a shell, as its script.
func feedsShell(node, child syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.BinaryCmd:
		return (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) && child == node.X && runsStdin(node.Y)
	case *syntax.Stmt:
		if child == node.Cmd {
			return slices.ContainsFunc(node.Redirs, writesToShell)
		}
		redirect, ok := child.(*syntax.Redirect)
		return ok && (redirect.Op == syntax.WordHdoc || isCommandOutput(redirect.Word)) && runsStdin(node)
	}
	return false
}

// writesToShell reports whether a redirection is like > >(sh).
func writesToShell(redirect *syntax.Redirect) bool {
	subst, ok := redirect.Word.Parts[0].(*syntax.ProcSubst)
	return ok && subst.Op == syntax.CmdOut && slices.ContainsFunc(subst.Stmts, runsStdin)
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
	return slices.ContainsFunc(scriptFiles(args), func(file int) bool {
		return file == len(args) || slices.Contains([]string{"/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}, args[file])
	})
}

// scriptFiles finds the arguments that name a script which a command may have a shell read. An
// index is len(args) if the script is stdin.
func scriptFiles(args []string) (indexes []int) {
	if len(args) > 0 && isSource(args[0]) { // a built-in, which no wrapper can run
		_, operand := splitOptions(args[1:])
		return []int{1 + operand}
	}
	scriptName := -1 // the $0 of "sh -c SCRIPT sh", which is no shell
	for start, command := range commandsIn(args) {
		if !isShell(command[0]) || start == scriptName {
			continue
		}
		letters, operand := splitOptions(command[1:])
		operand += start + 1
		switch {
		case strings.Contains(letters, "s"):
			indexes = append(indexes, len(args))
		case strings.Contains(letters, "c"):
			scriptName = operand + 1
		default:
			indexes = append(indexes, operand)
		}
	}
	return indexes
}

func isSource(name string) bool { return name == "." || name == "source" }
