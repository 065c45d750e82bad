package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

// Help is what there is to say about one command. The manual is made of the same.
type Help struct {
	Name     string // from "tasks" on
	Args     string
	Aliases  []string
	Summary  string
	Details  []string // paragraphs
	Commands []Section
	Flags    []Section
	Examples []string
	Footer   string
	Terse    bool // an entry loses its last clauses sooner than take another line
}

// Section is a list under a heading.
type Section struct {
	Heading string
	Entries []Entry
}

// Entry is a command or a flag, and what it does.
type Entry struct{ Term, Text string }

// Usage is the command with its arguments.
func (h *Help) Usage() string { return strings.TrimSpace(h.Name + " " + h.Args) }

const (
	// helpWidth keeps prose readable on a wide terminal, and is the width off one.
	helpWidth = 100
	// minTextWidth is the room below which an entry's text goes under its term.
	minTextWidth = 30
	indent       = "  "
)

// Write writes the help, wrapped to the screen. Examples stay whole, to be copied.
func (h *Help) Write(w io.Writer, s Screen) {
	width := min(cmp.Or(s.Width, helpWidth), helpWidth)
	line := func(text string) { _, _ = fmt.Fprintln(w, text) }
	prose := func(text string) { line(strings.Join(wrap(text, width), "\n")) }
	heading := func(text string) { line("\n" + s.paint(bold, text+":")) }

	prose(h.Summary + ".")
	heading("Usage")
	line(indent + strings.Join(wrap(h.Usage(), width-2*len(indent)), "\n"+indent+indent))
	if len(h.Aliases) > 0 {
		heading("Aliases")
		line(indent + strings.Join(h.Aliases, ", "))
	}
	for _, paragraph := range h.Details {
		line("")
		prose(paragraph)
	}
	for _, sections := range [][]Section{h.Commands, h.Flags} {
		termWidth := widestTerm(sections)
		for _, section := range sections {
			heading(section.Heading)
			for _, entry := range section.Entries {
				if h.Terse {
					entry.Text = firstClauses(entry.Text, width-marginOf(termWidth))
				}
				line(entry.layOut(termWidth, width))
			}
		}
	}
	if len(h.Examples) > 0 {
		heading("Examples")
		line(indent + strings.Join(h.Examples, "\n"+indent))
	}
	if h.Footer != "" {
		line("")
		prose(h.Footer)
	}
}

func widestTerm(sections []Section) (width int) {
	for _, section := range sections {
		for _, entry := range section.Entries {
			width = max(width, len(entry.Term))
		}
	}
	return width
}

func marginOf(termWidth int) int { return len(indent) + termWidth + len(gutter) }

// firstClauses drops clauses and brackets from the end of a text until it fits, or only one is left.
func firstClauses(text string, width int) string {
	for widthOf(text) > width {
		end := max(strings.LastIndex(text, ", "), strings.LastIndex(text, " ("))
		if end < 0 {
			break
		}
		text = text[:end]
	}
	return text
}

func (e Entry) layOut(termWidth, width int) string {
	margin := marginOf(termWidth)
	first := pad(indent+e.Term, margin)
	if width-margin < minTextWidth {
		margin = 3 * len(indent)
		first = indent + e.Term + "\n" + pad("", margin)
	}
	return first + strings.Join(wrap(e.Text, width-margin), "\n"+pad("", margin))
}

// wrap breaks text into lines at its spaces.
func wrap(text string, width int) (lines []string) {
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && widthOf(lines[last])+1+widthOf(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
