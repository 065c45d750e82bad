package item

import "strings"

// Pattern is a text with places for an item.
type Pattern struct {
	Text   string
	Places []Place // in order
}

// Place is a placeholder, and how values are written where it stands.
type Place struct {
	Placeholder
	Write func(values []string) string
}

// Plain is a text in which values need no quoting. Several are written with spaces between them.
func Plain(text string, width int) Pattern {
	pattern := Pattern{Text: text}
	for _, p := range Find(text, width) {
		pattern.Places = append(pattern.Places, Place{p, func(values []string) string { return strings.Join(values, " ") }})
	}
	return pattern
}

// Argument is a word of a command, to be filled with Words.
func Argument(text string, width int) Pattern {
	pattern := Plain(text, width)
	for i := range pattern.Places {
		pattern.Places[i].Write = func(values []string) string { return strings.Join(values, wordBreak) }
	}
	return pattern
}

// wordBreak is the one byte that no argument can hold.
const wordBreak = "\x00"

// Fill puts an item in each place. What it puts in is never read again.
func (p Pattern) Fill(it Item) string {
	if len(p.Places) == 0 {
		return p.Text
	}
	var text strings.Builder
	done := 0
	for _, place := range p.Places {
		text.WriteString(p.Text[done:place.Start])
		text.WriteString(place.Write(place.Values(it)))
		done = place.End
	}
	text.WriteString(p.Text[done:])
	return text.String()
}

// Words is Fill for an Argument: where a placeholder has several values, each begins a word.
func (p Pattern) Words(it Item) []string { return strings.Split(p.Fill(it), wordBreak) }
