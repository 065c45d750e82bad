package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// exportPrefix starts the variable in which bash exports a function.
const exportPrefix = "BASH_FUNC_"

func (j *judge) call(words []*syntax.Word) string {
	if bashism := expansion(words); bashism != "" {
		return bashism
	}
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = literal(word)
	}
	for len(args) > 0 && args[0] == "command" {
		args = args[1:]
	}
	if len(args) == 0 || slices.Contains(j.defined, args[0]+"()") {
		return ""
	}
	name := args[0]
	// Red Hat's bash 4 ends the variable's name in () where others have %%.
	if j.inherits(exportPrefix+name+"%%=") || j.inherits(exportPrefix+name+"()=") {
		return name
	}
	// dash drops exported functions from the environment, so they would not reach an inner bash.
	if slices.ContainsFunc(args, startsBash) && j.inherits(exportPrefix) {
		return "exported functions"
	}
	return j.builtin(name, args[1:])
}

func startsBash(arg string) bool { return path.Base(arg) == "bash" || arg == "parallel" }

// builtin finds a built-in command that dash lacks, or a use of one that it lacks.
func (j *judge) builtin(name string, args []string) string {
	usage := ""
	switch name {
	case "source", "shopt", "pushd", "popd", "dirs", "mapfile", "readarray", "disown", "builtin", "caller",
		"compgen", "complete", "compopt", "enable", "bind", "history", "declare", "typeset", "let":
		return name
	case "eval":
		return j.line(strings.Join(args, " "))
	case "trap":
		return j.trap(args)
	case ".":
		usage = when(len(args) > 1, "FILE ARG")
	case "echo":
		usage = echoOption(args)
	case "printf":
		usage = printfUsage(args)
	case "test", "[":
		usage = first(args, func(arg string) bool { return arg == "==" || arg == "-v" })
	case "set":
		usage = setOption(args)
	case "read":
		usage = readUsage(args)
	case "kill":
		usage = first(args, func(arg string) bool { return strings.HasPrefix(strings.TrimPrefix(arg, "-"), "SIG") })
	case "exec":
		usage = optionWith(args, "acl")
	case "wait":
		usage = optionWith(args, "nfp")
	case "type":
		usage = optionWith(args, "afptP")
	case "ulimit":
		usage = optionWith(args, "beikquxPRT")
	}
	return when(usage != "", name+" "+usage)
}

// declaration judges the built-in commands that the parser gives a node of their own.
func declaration(decl *syntax.DeclClause) string {
	name := decl.Variant.Value
	if name == "declare" || name == "typeset" {
		return name
	}
	for _, arg := range decl.Args {
		if arg.Name != nil || arg.Value == nil {
			continue
		}
		if option := literal(arg.Value); isOption(option) && option != "-p" {
			return name + " " + option
		}
	}
	return ""
}

func (j *judge) trap(args []string) string {
	if len(args) == 0 {
		return ""
	}
	event := first(args[1:], func(arg string) bool {
		return arg == "ERR" || arg == "DEBUG" || arg == "RETURN" || strings.HasPrefix(arg, "SIG")
	})
	if event != "" {
		return "trap … " + event
	}
	return j.line(args[0])
}

// echoOption finds -e and its kin, which dash prints.
func echoOption(args []string) string {
	if len(args) > 0 && args[0] == "-n" {
		args = args[1:]
	}
	if len(args) == 0 || !isOption(args[0]) {
		return ""
	}
	return when(strings.Trim(args[0][1:], "neE") == "", args[0])
}

func printfUsage(args []string) string {
	if len(args) == 0 {
		return ""
	}
	if args[0] == "-v" {
		return "-v"
	}
	format := strings.NewReplacer("%%", "", `\\`, "").Replace(args[0])
	return first([]string{"%q", "%(", `\x`, `\u`, `\U`}, func(code string) bool { return strings.Contains(format, code) })
}

func setOption(args []string) string {
	for i, arg := range args {
		switch {
		case i > 0 && isOption(args[i-1]) && strings.HasSuffix(args[i-1], "o"):
			if slices.Contains([]string{"pipefail", "errtrace", "functrace", "posix", "braceexpand", "physical"}, arg) {
				return "-o " + arg
			}
		case !isOption(arg):
			return ""
		case strings.ContainsAny(arg, "BEHPT"):
			return arg
		}
	}
	return ""
}

func readUsage(args []string) string {
	if !slices.ContainsFunc(args, syntax.ValidName) {
		return "into REPLY"
	}
	return first(args, func(arg string) bool { return isOption(arg) && strings.ContainsAny(arg, "adeinNstu") })
}

// optionWith returns the first of the leading options that has one of the letters.
func optionWith(args []string, letters string) string {
	for _, arg := range args {
		if !isOption(arg) {
			break
		}
		if strings.ContainsAny(arg, letters) {
			return arg
		}
	}
	return ""
}
