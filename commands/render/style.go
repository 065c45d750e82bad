package render

import (
	"regexp"
)

// style is the parameter of an SGR escape sequence.
type style string

const (
	unstyled style = ""
	bold     style = "1"
	dim      style = "2"
	reverse  style = "7"
	red      style = "31"
	green    style = "32"
	yellow   style = "33"
	blue     style = "34"
	magenta  style = "35"
	cyan     style = "36"
)

func (s Screen) paint(style style, text string) string {
	if !s.Colour || style == unstyled || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Bold marks clean text that names something.
func (s Screen) Bold(text string) string { return s.paint(bold, text) }

// Dim marks clean text that matters less.
func (s Screen) Dim(text string) string { return s.paint(dim, text) }

// Notice marks clean text that should not be missed.
func (s Screen) Notice(text string) string { return s.paint(yellow, text) }

// Alarm marks clean text that tells of a failure.
func (s Screen) Alarm(text string) string { return s.paint(red, text) }

// Highlight marks the matches in clean text.
func (s Screen) Highlight(text string, pattern *regexp.Regexp) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string { return s.paint(reverse, match) })
}
