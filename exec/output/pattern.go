package output

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Pattern is a regular expression in which ^ and $ match at lines. Package regexp is a hundred
// times slower than a search for a string, so a Pattern knows which strings a match must hold.
type Pattern struct {
	regexp   *regexp.Regexp
	program  *syntax.Prog // for an automaton
	required literals
}

// ParsePattern reads a regular expression.
func ParsePattern(text string) (*Pattern, error) {
	if text == "" || len(text) > task.MaxTextBytes {
		return nil, fault.Invalidf("a pattern must hold from 1 to %d bytes", task.MaxTextBytes)
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, fault.Invalidf("%w", err)
	}
	compiled, err := regexp.Compile("(?m)" + text)
	if err != nil {
		return nil, fault.Invalidf("%w", err)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, fault.Invalidf("%w", err)
	}
	return &Pattern{compiled, program, literalsOf(tree)}, nil
}

// IgnoringCase is the same pattern, in any letter case.
func (p *Pattern) IgnoringCase() (*Pattern, error) { return ParsePattern("(?i)" + p.regexp.String()) }

// literals is a set of strings of which every match holds one. An empty set says nothing.
type literals struct {
	list  []literal
	exact bool // the expression matches these strings, and no others
}

type literal struct {
	text string
	fold bool // ASCII, in any letter case
}

const (
	maxLiterals = 32 // each costs a pass over the text
	maxClass    = 4  // the largest class of characters that counts as so many literals
)

func literalsOf(re *syntax.Regexp) literals {
	switch re.Op {
	case syntax.OpLiteral:
		return literalsOfText(string(re.Rune), re.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		return literalsOfClass(re.Rune)
	case syntax.OpCapture:
		return literalsOf(re.Sub[0])
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return literals{list: literalsOf(re.Sub[0]).list}
		}
	case syntax.OpAlternate:
		return literalsOfAny(re.Sub)
	case syntax.OpConcat:
		return literalsOfAll(re.Sub)
	}
	return literals{}
}

func literalsOfText(text string, fold bool) literals {
	if !fold {
		// No line holds a newline, and U+FFFD matches any byte that is not UTF-8.
		if strings.ContainsAny(text, "\n\ufffd") {
			return literals{}
		}
		return literals{list: []literal{{text: text}}, exact: true}
	}
	// Unicode has a third form of k and of s.
	parts := strings.FieldsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("kKsS\n", r) })
	if len(parts) == 0 {
		return literals{}
	}
	longest := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
	return literals{list: []literal{{strings.ToLower(longest), true}}, exact: longest == text}
}

// literalsOfClass takes the first and last character of each range in turn.
func literalsOfClass(ranges []rune) literals {
	set := literals{exact: true}
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			one := literalsOfText(string(r), false)
			if !one.exact || len(set.list) == maxClass {
				return literals{}
			}
			set.list = append(set.list, one.list...)
		}
	}
	set.exact = len(set.list) > 0
	return set
}

func literalsOfAny(choices []*syntax.Regexp) literals {
	set := literals{exact: true}
	for _, choice := range choices {
		one := literalsOf(choice)
		if len(one.list) == 0 || len(set.list)+len(one.list) > maxLiterals {
			return literals{}
		}
		set.list = append(set.list, one.list...)
		set.exact = set.exact && one.exact
	}
	return set
}

// literalsOfAll joins neighbours that are exact, and keeps the run that says most.
func literalsOfAll(parts []*syntax.Regexp) literals {
	var best, run literals
	whole := true
	for i, part := range parts {
		next := literalsOf(part)
		if run.joins(next) {
			run = run.then(next)
		} else {
			run = next
			whole = i == 0
		}
		if run.shortest() > best.shortest() {
			best = run
		}
	}
	if whole {
		return run
	}
	return literals{list: best.list}
}

func (s literals) joins(next literals) bool {
	folds := func(l literal) bool { return l.fold }
	return s.exact && next.exact && len(s.list)*len(next.list) <= maxLiterals &&
		!slices.ContainsFunc(s.list, folds) && !slices.ContainsFunc(next.list, folds)
}

func (s literals) then(next literals) literals {
	joined := literals{exact: true}
	for _, first := range s.list {
		for _, second := range next.list {
			joined.list = append(joined.list, literal{text: first.text + second.text})
		}
	}
	return joined
}

func (s literals) shortest() int {
	if len(s.list) == 0 {
		return 0
	}
	return len(slices.MinFunc(s.list, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}
