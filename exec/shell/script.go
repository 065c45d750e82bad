package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// RunnerOf names the shell that is told to run the argument at an index, as in
// "sudo bash -ec SCRIPT". It is "" if there is none.
func RunnerOf(args []string, index int) string {
	for start, command := range commandsIn(args) {
		if !isShell(command[0]) {
			continue
		}
		letters, operand := splitOptions(command[1:])
		if strings.Contains(letters, "c") && start+1+operand == index {
			return path.Base(command[0])
		}
	}
	return ""
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "rbash", "dash", "ash", "ksh", "mksh", "zsh", "fish", "csh", "tcsh"}, path.Base(program))
}

// splitOptions returns the letters of a shell's short options, and the index of its first operand,
// which is len(args) if it has none.
func splitOptions(args []string) (letters string, operand int) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--" || arg == "-":
			return letters, i + 1
		case arg == "--rcfile" || arg == "--init-file":
			i++
		case strings.HasPrefix(arg, "--"):
		case isOption(arg):
			letters += arg[1:]
			i += strings.Count(strings.ToLower(arg), "o") // a value follows for each
		default:
			return letters, i
		}
	}
	return letters, len(args)
}

// CheckQuoting refuses a shell, given by its name or path, in which a Quoter's work on a line
// does not hold. A Quoter goes by bash's grammar. Dash shares most of that, but the others have
// their own rules for quotes, or evaluate in more places.
func CheckQuoting(shell, line string) error {
	switch path.Base(shell) {
	case "bash", "rbash":
		return nil
	case "sh", "dash", "ash":
		if misread := misreadByDash(line); misread != "" {
			return fault.Invalidf("an item cannot be quoted for %s, which may misread %s", textutil.Quote(shell), misread).Hintf("run the line with bash")
		}
		return nil
	}
	return fault.Invalidf("an item cannot be quoted for %s", textutil.Quote(shell)).Hintf("pass it in a variable: -e 'ITEM={}'")
}

// misreadByDash finds syntax of bash's at which dash, without complaint, starts or ends a command
// or a quotation elsewhere.
func misreadByDash(line string) string {
	file, err := parse(line, syntax.LangBash)
	if err != nil { // ParseTemplate refuses it
		return ""
	}
	for node := range syntax.Preorder(file) {
		misread := ""
		switch node := node.(type) {
		case *syntax.Redirect:
			misread = when(node.Op == syntax.RdrAll || node.Op == syntax.AppAll, node.Op.String())
		case *syntax.SglQuoted:
			misread = when(node.Dollar, "$'…'")
		case *syntax.ArithmExp:
			misread = when(node.Bracket, "$[…]")
		case *syntax.TestClause:
			misread = "[["
		case *syntax.ArithmCmd:
			misread = "(("
		}
		if misread != "" {
			return misread
		}
	}
	return ""
}
