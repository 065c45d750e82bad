package agent

import (
	"iter"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
)

// patterns compiles each regular expression once.
type patterns map[task.Pattern]*regexp.Regexp

// find returns the first group of the match, or all of text if the pattern has no group.
func (p patterns) find(pattern task.Pattern, text string) (string, bool) {
	compiled, known := p[pattern]
	if !known {
		compiled, _ = regexp.Compile(string(pattern)) // the configuration was checked; a damaged one matches nothing
		p[pattern] = compiled
	}
	if compiled == nil {
		return "", false
	}
	match := compiled.FindStringSubmatch(text)
	if len(match) > 1 {
		return match[1], true
	}
	return text, match != nil
}

// line is a JSON object from stdout, or text from stderr, that selectors are applied to.
type line struct {
	text     string
	stderr   bool
	patterns patterns
	fields   map[string]string // most selectors ask about the same few, and a line can be long
}

func (l *line) field(path string) string {
	value, known := l.fields[path]
	if !known {
		value = gjson.Get(l.text, path).String()
		l.fields[path] = value
	}
	return value
}

// pick reports whether a selector applies. One with no condition applies where its path exists.
func (l *line) pick(selector task.Selector) (gjson.Result, bool) {
	if l.stderr != (selector.Stderr != "") {
		return gjson.Result{}, false
	}
	if l.stderr {
		return l.match(selector.Stderr, l.text)
	}
	for path, want := range selector.When {
		if l.field(path) != want {
			return gjson.Result{}, false
		}
	}
	value := gjson.Get(l.text, selector.Path)
	if selector.Match != "" {
		return l.match(selector.Match, value.String())
	}
	return value, len(selector.When) > 0 || value.Exists()
}

func (l *line) match(pattern task.Pattern, text string) (gjson.Result, bool) {
	found, ok := l.patterns.find(pattern, text)
	return gjson.Result{Type: gjson.String, Str: found}, ok
}

// firstText returns the first text that a selector finds, a list being joined by
// newlines, and whether any selector applied.
func (l *line) firstText(selectors []task.Selector) (text string, applied bool) {
	for _, selector := range selectors {
		value, ok := l.pick(selector)
		if !ok {
			continue
		}
		applied = true
		var parts []string
		for part := range items(value) {
			parts = append(parts, part.String())
		}
		text = strings.Join(parts, "\n")
		if text != "" {
			break
		}
	}
	return text, applied
}

// textOf is firstText, for a caller to whom no text and no match are alike.
func (l *line) textOf(selectors []task.Selector) string {
	text, _ := l.firstText(selectors)
	return text
}

// matches reports whether any of the selectors applies.
func (l *line) matches(selectors []task.Selector) bool {
	_, applied := l.firstText(selectors)
	return applied
}

// all yields what each of the selectors finds, a list item by item.
func (l *line) all(selectors []task.Selector) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for _, selector := range selectors {
			value, ok := l.pick(selector)
			if !ok {
				continue
			}
			for item := range items(value) {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// items yields the start of a list, or any other value alone.
func items(value gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		switch {
		case value.IsArray():
			count := 0
			value.ForEach(func(_, item gjson.Result) bool {
				count++
				return yield(item) && count < task.MaxEventItems
			})
		case value.Type != gjson.Null:
			yield(value)
		}
	}
}
