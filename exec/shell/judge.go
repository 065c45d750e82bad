package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxLines bounds the lines within a line, those of eval and trap, each of which is parsed anew.
const maxLines = 16

// judge looks for a bashism: something that only bash has. Its methods return the first one, as
// it is written, or "".
type judge struct {
	env        []string
	hasProgram func(name string) bool
	lines      int      // how many it has parsed
	defined    []string // the line's own variables, and its functions with () after the name
}

func (j *judge) line(line string) string {
	j.lines++
	if j.lines > maxLines {
		return ""
	}
	file, bashErr := parse(line, syntax.LangBash)
	if bashErr == nil {
		for node := range syntax.Preorder(file) {
			if bashism := j.node(node); bashism != "" {
				return bashism
			}
		}
	}
	// The rest is what the POSIX grammar rejects. A line that no shell can read is left to /bin/sh.
	_, err := parse(line, syntax.LangPOSIX)
	var foreign syntax.LangError
	switch {
	case errors.As(err, &foreign) && slices.Contains(foreign.Langs, syntax.LangBash):
		return foreign.Feature
	case err != nil && bashErr == nil:
		return line
	}
	return ""
}

// node finds what the POSIX grammar accepts, but with another meaning.
func (j *judge) node(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.CallExpr:
		return j.call(node.Args)
	case *syntax.DeclClause:
		return declaration(node)
	case *syntax.TimeClause:
		return j.timed(node.Stmt)
	case *syntax.FuncDecl:
		return j.function(node)
	case *syntax.Assign:
		return j.assignment(node)
	case *syntax.WordIter:
		j.defined = append(j.defined, node.Name.Value)
		return expansion(node.Items)
	case *syntax.Redirect:
		return redirection(node)
	case *syntax.ParamExp:
		if node.Param != nil {
			return j.variable(node.Param.Value)
		}
	case *syntax.CmdSubst:
		return when(readsFile(node), "$(<…)")
	case *syntax.ArithmExp:
		return j.arithmetic(node)
	case *syntax.SglQuoted:
		return when(node.Dollar, "$'…'")
	case *syntax.DblQuoted:
		return when(node.Dollar, `$"…"`)
	case *syntax.BinaryCmd:
		return when(node.Op == syntax.PipeAll, "|&")
	case *syntax.TestClause:
		return "[["
	case *syntax.ArithmCmd:
		return "(("
	case *syntax.LetClause:
		return "let"
	case *syntax.CoprocClause:
		return "coproc"
	}
	return ""
}

// timed leaves to the program time what it can do. That has options which bash's keyword lacks.
func (j *judge) timed(stmt *syntax.Stmt) string {
	if stmt == nil {
		return "time"
	}
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	if !simple || len(call.Assigns) > 0 {
		return "time"
	}
	return when(!j.hasProgram("time"), "time")
}

func (j *judge) function(decl *syntax.FuncDecl) string {
	if decl.RsrvWord || decl.Name == nil {
		return "function"
	}
	j.defined = append(j.defined, decl.Name.Value+"()")
	return when(!syntax.ValidName(decl.Name.Value), decl.Name.Value+"()")
}

func (j *judge) assignment(assign *syntax.Assign) string {
	switch {
	case assign.Name == nil:
		return ""
	case assign.Append:
		return assign.Name.Value + "+="
	case assign.Index != nil:
		return assign.Name.Value + "[…]="
	}
	j.defined = append(j.defined, assign.Name.Value)
	return ""
}

// variable finds one that bash sets by itself.
func (j *judge) variable(name string) string {
	switch name {
	case "RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "EPOCHREALTIME", "PIPESTATUS", "BASHPID":
		// These change by themselves, so "SECONDS=0" does not make one the line's own.
		return "$" + name
	case "BASH", "BASH_VERSION", "BASH_VERSINFO", "BASH_SOURCE", "BASH_COMMAND", "BASH_SUBSHELL", "FUNCNAME",
		"UID", "EUID", "GROUPS", "HOSTNAME", "HOSTTYPE", "MACHTYPE", "OSTYPE":
		return when(!slices.Contains(j.defined, name) && !j.inherits(name+"="), "$"+name)
	}
	return ""
}

func (j *judge) inherits(prefix string) bool {
	return slices.ContainsFunc(j.env, func(setting string) bool { return strings.HasPrefix(setting, prefix) })
}

func (j *judge) arithmetic(exp *syntax.ArithmExp) string {
	if exp.Bracket {
		return "$[…]"
	}
	for node := range syntax.Preorder(exp) {
		bashism := ""
		switch node := node.(type) {
		case *syntax.BinaryArithm:
			bashism = when(node.Op == syntax.Pow || node.Op == syntax.Comma, node.Op.String())
		case *syntax.UnaryArithm:
			bashism = when(node.Op == syntax.Inc || node.Op == syntax.Dec, node.Op.String())
		case *syntax.Lit:
			bashism = j.variable(node.Value)
			if base, _, found := strings.Cut(node.Value, "#"); found && isNumber(base) {
				bashism = base + "#"
			}
		}
		if bashism != "" {
			return bashism
		}
	}
	return ""
}

func redirection(r *syntax.Redirect) string {
	target := literal(r.Word)
	duplicates := r.Op == syntax.DplOut || r.Op == syntax.DplIn
	switch {
	case r.Op == syntax.RdrAll || r.Op == syntax.AppAll || r.Op == syntax.WordHdoc:
		return r.Op.String()
	case r.N != nil && len(r.N.Value) > 1: // dash has descriptors 0 to 9
		return r.N.Value + r.Op.String()
	case duplicates && !isPlainDescriptor(target): // a file, as in ">& log", or perhaps one, as in ">& $LOG"
		return r.Op.String() + target
	case strings.HasPrefix(target, "/dev/tcp/") || strings.HasPrefix(target, "/dev/udp/"):
		return target[:len("/dev/tcp")]
	}
	return ""
}

// isPlainDescriptor reports whether every shell takes a word after >& or <&.
func isPlainDescriptor(word string) bool { return word == "-" || len(word) == 1 && isNumber(word) }

// readsFile reports whether a substitution is $(<FILE), which in POSIX is empty.
func readsFile(subst *syntax.CmdSubst) bool {
	if len(subst.Stmts) != 1 {
		return false
	}
	stmt := subst.Stmts[0]
	return stmt.Cmd == nil && len(stmt.Redirs) == 1 && stmt.Redirs[0].Op == syntax.RdrIn
}

// expansion finds braces that make several words of one, and the pattern [^…].
func expansion(words []*syntax.Word) string {
	for _, word := range words {
		split := *word // SplitBraces would put nodes in the tree that cannot be walked
		syntax.SplitBraces(&split)
		for _, part := range split.Parts {
			switch part := part.(type) {
			case *syntax.BraceExp:
				return "{…}"
			case *syntax.Lit:
				if strings.Contains(part.Value, "[^") {
					return "[^…]"
				}
			}
		}
	}
	return ""
}
