// Package render turns the manager's answers into tables and text.
//
// Invariants:
//   - Whatever a user or a task wrote passes through Clean before it is printed.
//   - Text is cut to fit a terminal, and never cut elsewhere.
//   - Colour is used only on a terminal, and never under NO_COLOR.
//   - Errors in writing are dropped here: the caller's buffer keeps them until it is flushed.
package render

import (
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Screen is what is known of the place that text goes to.
type Screen struct {
	Terminal      bool
	Redraws       bool // its cursor can be moved
	Colour        bool
	Width, Height int // 0 unless it is a terminal
}

// ScreenOf inspects a file.
func ScreenOf(f *os.File) Screen {
	width, height, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return Screen{}
	}
	if width == 0 {
		width, height = 80, 24
	}
	smart := os.Getenv("TERM") != "dumb"
	return Screen{Terminal: true, Redraws: smart, Colour: smart && os.Getenv("NO_COLOR") == "", Width: width, Height: height}
}

// line is a cell with a line of the screen to itself.
func (s Screen) line(c cell) string {
	if s.Terminal {
		c.text = cut(c.text, s.Width)
	}
	return s.paint(c.style, c.text)
}

// Clean makes text one line that cannot steer a terminal: a control character, or one that
// reverses the direction of writing, is shown as its escape.
func Clean(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}
