package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// falseSpace names the first unquoted character that looks like a space, or like nothing, and is
// part of a word to a shell. Lines pasted from a web page or a chat have them.
func falseSpace(line string) string {
	if !strings.ContainsFunc(line, isFalseSpace) {
		return ""
	}
	file, err := parse(line, syntax.LangBash)
	if err != nil { // perhaps for that very reason
		return nameFalseSpace(line)
	}
	name := ""
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.DblQuoted:
			return false
		case *syntax.Redirect:
			return node.Hdoc == nil
		case *syntax.Lit:
			if name == "" {
				name = nameFalseSpace(node.Value)
			}
		}
		return true
	})
	return name
}

const zeroWidthSpace = '\u200b'

func isFalseSpace(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsSpace(r) || r == zeroWidthSpace)
}

func nameFalseSpace(text string) string {
	i := strings.IndexFunc(text, isFalseSpace)
	if i < 0 {
		return ""
	}
	r, _ := utf8.DecodeRuneInString(text[i:])
	switch r {
	case '\u00a0', '\u2007', '\u202f':
		return fmt.Sprintf("a no-break space (%U)", r)
	case zeroWidthSpace:
		return fmt.Sprintf("a zero-width space (%U)", r)
	}
	return fmt.Sprintf("a Unicode space (%U)", r)
}
