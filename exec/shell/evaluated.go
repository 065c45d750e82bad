package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tasks/taskfs/fault"
)

func errEvaluated(where string) *fault.Error {
	return fault.Invalidf("it stands %s, where the shell could run or expand it", where).
		Hintf(`give it to a command as an argument, or pass it in a variable: -e 'ITEM={}' -c '… "$ITEM" …'`)
}

// checkPath refuses a place in a line where a shell evaluates even quoted text. Only the
// constructs that are known to be safe pass.
func checkPath(nodes []syntax.Node, line *syntax.File) error {
	for i, node := range nodes {
		var child syntax.Node
		if i+1 < len(nodes) {
			child = nodes[i+1]
		}
		if feedsShell(node, child) {
			return errEvaluated("in what a shell reads as its script")
		}
		if where := evaluatedIn(node, child, line); where != "" {
			return errEvaluated(where)
		}
	}
	if name := variableHolding(nodes); name != "" && computesWith(line, name) {
		return errEvaluated("in the value of " + name + ", and so in arithmetic or a variable's name")
	}
	return nil
}

// evaluatedIn completes "it stands …" if a node evaluates the text of its child, and else is "".
func evaluatedIn(node, child syntax.Node, line *syntax.File) string {
	_, inName := child.(*syntax.Lit)
	switch node := node.(type) {
	case *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Block, *syntax.Subshell, *syntax.TimeClause,
		*syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.CaseItem,
		*syntax.TestClause, *syntax.ParenTest, *syntax.ProcSubst, *syntax.ArrayExpr, *syntax.Word, *syntax.Lit:
		return ""
	case *syntax.FuncDecl:
		return when(inName, "in a name")
	case *syntax.WordIter:
		return cmp.Or(when(inName, "in a name"), evaluatedInValueOf(node.Name.Value, line))
	case *syntax.SglQuoted:
		return when(node.Dollar, "inside $'…'")
	case *syntax.DblQuoted:
		return when(node.Dollar, `inside $"…"`)
	case *syntax.CmdSubst:
		return when(node.Backquotes, "between backquotes (use $(…))")
	case *syntax.ParamExp:
		return "inside ${…}"
	case *syntax.ArrayElem:
		return when(child != node.Value, "in an array's subscript")
	case *syntax.Assign:
		return evaluatedInAssignment(node, child, line)
	case *syntax.DeclClause:
		return when(evaluatesValues(node), "in a declaration (assign it afterwards)")
	case *syntax.Redirect:
		return evaluatedInRedirection(node)
	case *syntax.UnaryTest:
		return when(node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar, "in a variable's name")
	case *syntax.BinaryTest:
		return when(comparesNumbers(node), "in the arithmetic of [[ ]] (use [ ])")
	case *syntax.CallExpr:
		return evaluatedInCall(node.Args, slices.IndexFunc(node.Args, func(word *syntax.Word) bool { return word == child }))
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		return "in arithmetic"
	}
	return "in a part of the line that cannot be quoted"
}

func evaluatedInAssignment(assign *syntax.Assign, child syntax.Node, line *syntax.File) string {
	if assign.Name == nil || child != assign.Value && child != assign.Array {
		return "in a variable's name or subscript"
	}
	return evaluatedInValueOf(assign.Name.Value, line)
}

func evaluatedInRedirection(r *syntax.Redirect) string {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return "in a here-document"
	case syntax.DplIn, syntax.DplOut: // bash expands that word twice
		return "after " + r.Op.String()
	default:
		return ""
	}
}

// evaluatedInCall judges the word of a simple command that is at an index. At -1 it is in one
// of the assignments before them.
func evaluatedInCall(words []*syntax.Word, index int) string {
	if index < 0 {
		return ""
	}
	if where := evaluatedInCommand(words, index); where != "" {
		return where
	}
	kept := withoutVanishing(words[:index])
	if len(kept) == index {
		return ""
	}
	where := evaluatedInCommand(append(kept, words[index:]...), len(kept))
	return when(where != "", where+" if an unquoted expansion before it is empty (quote that)")
}

// evaluatedInCommand is evaluatedInCall, given that each word stays one word.
func evaluatedInCommand(words []*syntax.Word, index int) string {
	word := words[index]
	args := commandOf(words)
	index -= len(words) - len(args)
	if index <= 0 {
		return "in the place of a command"
	}
	// A shell may be given an item as the name of a script, as any program may.
	if slices.Contains(scriptFiles(args), index) && (isSource(args[0]) || isCommandOutput(word)) {
		return "in the place of a script"
	}
	if name := VariableSetBy(args, index); evaluatedIfInherited(name) {
		return "in the value of " + name
	}
	switch name := args[0]; {
	case slices.Contains(evaluatingBuiltins(), name):
		return "in an argument of " + name
	case name == "printf" && mayBePrintfOption(args, index):
		return "where printf could take it for a variable's name"
	case isTest(args) && index > 1 && (args[index-1] == "-v" || strings.Contains(args[index-1], "{")):
		return "where " + name + " could take it for a variable's name"
	}
	shell := RunnerOf(args, index)
	return when(shell != "", "in the script of "+shell+` (write '… "$1" …' sh {})`)
}

// evaluatingBuiltins take code, or the names of variables, whose subscripts bash evaluates.
func evaluatingBuiltins() []string {
	return []string{
		"eval", "trap", "alias", "let", "read", "unset", "mapfile", "readarray", "getopts", "wait", "jobs",
		"declare", "typeset", "local", "export", "readonly", "compgen", "complete", "bind", "fc", "enable",
	}
}

// mayBePrintfOption reports whether an argument is among printf's options, or is a format that an
// item could turn into -vNAME.
func mayBePrintfOption(args []string, index int) bool {
	format := printfFormat(args)
	if index != format {
		return index < format
	}
	return args[index-1] != "--" && strings.HasPrefix(args[index], "{") && index+1 < len(args)
}

// printfFormat is the index of the first argument after printf's options.
func printfFormat(args []string) int {
	i := 1
	for i < len(args) && strings.HasPrefix(args[i], "-") {
		switch args[i] {
		case "--":
			return i + 1
		case "-v":
			i++
		}
		i++
	}
	return i
}

func isTest(args []string) bool { return len(args) > 0 && (args[0] == "test" || args[0] == "[") }

// commandOf spells out a simple command, less the built-ins that only run the rest of it.
func commandOf(words []*syntax.Word) []string {
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = spell(word)
	}
	wrapped := false
	for len(args) > 0 {
		switch {
		case len(args) > 1 && args[0] == "command" && strings.EqualFold(args[1], "-v"): // it only looks a name up
			return args
		case slices.Contains([]string{"command", "builtin", "exec", "--"}, args[0]): // -- is left over from time
		case !wrapped || !isOption(args[0]):
			return args
		case strings.HasSuffix(args[0], "a") && len(args) > 1: // exec -a NAME
			args = args[1:]
		}
		args = args[1:]
		wrapped = true
	}
	return args
}

// spell is a word as its command gets it, as far as that is known. $SHELL is taken for a shell.
func spell(word *syntax.Word) string {
	for node := range syntax.Preorder(word) {
		exp, ok := node.(*syntax.ParamExp)
		if ok && literal(word) == unknown && exp.Param != nil && (exp.Param.Value == "SHELL" || exp.Param.Value == "BASH") {
			return "sh"
		}
	}
	return strings.ReplaceAll(literal(word), `\`, "")
}
