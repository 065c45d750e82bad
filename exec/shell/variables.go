package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tasks/taskfs/fault"
)

// CheckSetting refuses data in the value of an environment variable that a shell would evaluate.
func CheckSetting(name string) error {
	if !evaluatedIfInherited(name) {
		return nil
	}
	return fault.Invalidf("an item cannot be the value of %s, which a shell that inherits it may run", name).
		Hintf(`if the items can be trusted: -e 'ITEM={}' -c '%s="$ITEM" …'`, name)
}

// evaluatedIfInherited knows the variables that hold a start-up file, a prompt or a function.
func evaluatedIfInherited(name string) bool {
	return strings.HasPrefix(name, "BASH_FUNC_") ||
		slices.Contains([]string{"BASH_ENV", "ENV", "PS0", "PS1", "PS2", "PS4", "PROMPT_COMMAND", "MAILPATH"}, name)
}

// evaluatedInValueOf judges an assignment to a variable, within a line.
func evaluatedInValueOf(name string, line *syntax.File) string {
	special := []string{"RANDOM", "SRANDOM", "SECONDS", "OPTIND", "HISTCMD", "BASHPID", "BASH_ALIASES", "BASH_CMDS"}
	return when(evaluatedIfInherited(name) || slices.Contains(special, name) || isDeclaredToEvaluate(name, line), "in the value of "+name)
}

// isDeclaredToEvaluate reports whether a line makes a variable an integer or a reference.
func isDeclaredToEvaluate(name string, line *syntax.File) bool {
	isIt := func(arg *syntax.Assign) bool { return arg.Name != nil && arg.Name.Value == name }
	givesType := func(arg *syntax.Assign) bool {
		return arg.Name == nil && strings.ContainsAny(literal(arg.Value), "in"+unknown)
	}
	for node := range syntax.Preorder(line) {
		decl, ok := node.(*syntax.DeclClause)
		if ok && slices.ContainsFunc(decl.Args, isIt) && slices.ContainsFunc(decl.Args, givesType) {
			return true
		}
	}
	return false
}

// evaluatesValues reports whether a declaration may read its values as code. Options can ask for
// that, and declare and its synonyms do it unasked to "(…)" if the variable is an array already.
func evaluatesValues(decl *syntax.DeclClause) bool {
	hasOptions := slices.ContainsFunc(decl.Args, func(arg *syntax.Assign) bool { return arg.Name == nil })
	return hasOptions || decl.Variant.Value != "export" && decl.Variant.Value != "readonly"
}

// VariableSetBy names the variable that env or sudo is told to set by the argument at an index.
// It is "" if there is none.
func VariableSetBy(args []string, index int) string {
	name, _, isSetting := strings.Cut(args[index], "=")
	for start, command := range commandsIn(args) {
		if isSetting && start < index && index < start+launcherWords(command) {
			return name
		}
	}
	return ""
}

// launcherWords counts the words that come before the program which env or sudo runs. It is 0 for
// any other command.
func launcherWords(args []string) int {
	if path.Base(args[0]) != "env" && path.Base(args[0]) != "sudo" {
		return 0
	}
	n := 1
	for n < len(args) && (strings.HasPrefix(args[n], "-") || strings.Contains(args[n], "=")) {
		if slices.Contains([]string{"-u", "-g", "-C", "--unset", "--chdir", "--user", "--group"}, args[n]) { // a value follows
			n++
		}
		n++
	}
	return min(n, len(args))
}
