package shell

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxLineBytes bounds the parser's recursion, which has no limit of its own. Linux passes no
// longer argument to a program.
const maxLineBytes = 128 << 10

func parse(line string, language syntax.LangVariant) (*syntax.File, error) {
	if len(line) > maxLineBytes {
		return nil, errors.New("the line is too long")
	}
	parser, ok := parsers.Get().(*syntax.Parser)
	if !ok {
		parser = syntax.NewParser(syntax.KeepComments(true))
	}
	defer parsers.Put(parser)
	syntax.Variant(language)(parser)
	return parser.Parse(strings.NewReader(line), "")
}

// parsers spares a batch the buffers of a new parser for each line.
var parsers sync.Pool

// unknown stands for a part of a word that is known only when the line runs.
const unknown = "_"

// literal is a word without its quotes.
func literal(word *syntax.Word) string { return joinParts(word.Parts) }

func joinParts(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(joinParts(part.Parts))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// when is text if a condition holds, and otherwise "", which throughout this package means no finding.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func isOption(arg string) bool {
	return len(arg) > 1 && (arg[0] == '-' || arg[0] == '+') && arg != "--"
}

func first(args []string, matches func(string) bool) string {
	if i := slices.IndexFunc(args, matches); i >= 0 {
		return args[i]
	}
	return ""
}
