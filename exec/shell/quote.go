package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Template is a shell line in which some spans are to be replaced by data.
type Template struct {
	line string
	file *syntax.File
}

// ParseTemplate fails for a line that bash could not read, or would not read as the parser does.
func ParseTemplate(line string) (*Template, error) {
	switch {
	case strings.Contains(line, "\r"): // a space to the parser, and a letter to a shell
		return nil, fault.Invalidf("the shell line holds a carriage return, so nothing can be quoted for it").Hintf("end its lines with LF alone")
	case strings.Contains(line, "$\\\n"): // a shell joins the $ to what follows
		return nil, fault.Invalidf("the shell line is continued right after a $, so nothing can be quoted for it").Hintf("break it elsewhere")
	}
	file, err := parse(line, syntax.LangBash)
	if err != nil {
		return nil, fault.Invalidf("the shell line cannot be read, so nothing can be quoted for it: %w", err)
	}
	return &Template{line, file}, nil
}

// Quoter writes values so that a shell takes them as they are, at one place in a line.
type Quoter func(values []string) string

// QuoterAt returns the Quoter for a span of the line. It is nil where the span means nothing, as
// in a comment or after a backslash. It fails where no quoting keeps data from being evaluated.
func (t *Template) QuoterAt(start, end int) (Quoter, error) {
	path := t.pathTo(start, end)
	if len(path) == 0 {
		return nil, errEvaluated("in a part of the line that cannot be quoted")
	}
	leaf := path[len(path)-1]
	if _, ok := leaf.(*syntax.Comment); ok {
		return nil, nil
	}
	_, inSingleQuotes := leaf.(*syntax.SglQuoted)
	if !inSingleQuotes && EndsInBackslash(t.line[:start]) {
		return nil, nil
	}
	if err := checkPath(path, t.file); err != nil {
		return nil, err
	}
	if inSingleQuotes {
		return joined(textutil.EscapeSingleQuotes), nil
	}
	parent := path[len(path)-2] // double quotes, or else the word
	if _, ok := parent.(*syntax.DblQuoted); ok {
		return joined(inDoubleQuotes(followsName(t.line[:start]))), nil
	}
	// A name or a number that stood bare beside other text could join it to make syntax: 2>file.
	quote := textutil.SingleQuote
	if strings.HasSuffix(t.line[:start], " ") && (end == len(t.line) || t.line[end] == ' ') {
		quote = quoteIfNeeded
	}
	if takesSeveralWords(path[len(path)-3], parent) {
		return separate(quote), nil
	}
	return joined(textutil.SingleQuote), nil
}

// pathTo lists the nodes from the root down to the text that holds a span, or none.
func (t *Template) pathTo(start, end int) (path []syntax.Node) {
	var stack []syntax.Node
	syntax.Walk(t.file, func(node syntax.Node) bool {
		if node == nil {
			stack = stack[:len(stack)-1]
			return true
		}
		stack = append(stack, node)
		switch node.(type) {
		case *syntax.Lit, *syntax.SglQuoted, *syntax.Comment:
			if int(node.Pos().Offset()) <= start && end <= int(node.End().Offset()) {
				path = slices.Clone(stack)
			}
		}
		return true
	})
	return path
}

// takesSeveralWords reports whether more words in place of one would only be more data.
func takesSeveralWords(parent, word syntax.Node) bool {
	switch parent := parent.(type) {
	case *syntax.CallExpr:
		args := commandOf(parent.Args)
		if args[0] == "printf" && !slices.Contains(args, "--") { // several words could be -v and a name
			afterFormat := len(parent.Args) - len(args) + printfFormat(args) + 1
			return slices.IndexFunc(parent.Args, func(arg *syntax.Word) bool { return arg == word }) >= afterFormat
		}
		return !isTest(args)
	case *syntax.WordIter:
		return true
	}
	return false
}

// EndsInBackslash reports whether text ends in a backslash that is not itself escaped.
func EndsInBackslash(text string) bool {
	backslashes := len(text) - len(strings.TrimRight(text, `\`))
	return backslashes%2 == 1
}

// followsName reports whether text may end in the name of a variable, which a letter would lengthen.
func followsName(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, nameBytes+"\\\n"), "$")
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func isPlain(value string) bool { return value != "" && strings.Trim(value, nameBytes+"-./") == "" }

func quoteIfNeeded(value string) string {
	if isPlain(value) {
		return value
	}
	return textutil.SingleQuote(value)
}

// inDoubleQuotes steps out of them, since what a backslash does inside differs between shells.
func inDoubleQuotes(afterName bool) func(string) string {
	return func(value string) string {
		if isPlain(value) && !afterName {
			return value
		}
		return `"` + textutil.SingleQuote(value) + `"`
	}
}

func joined(quote func(string) string) Quoter {
	return func(values []string) string { return quote(strings.Join(values, " ")) }
}

func separate(quote func(string) string) Quoter {
	return func(values []string) string {
		words := make([]string, len(values))
		for i, value := range values {
			words[i] = quote(value)
		}
		return strings.Join(words, " ")
	}
}
