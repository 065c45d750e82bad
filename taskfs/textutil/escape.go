package textutil

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// escapeState is how far an escape code has been read.
type escapeState int

const (
	inText    escapeState = iota
	inEscape              // after ESC
	inControl             // after ESC [
	inString              // after ESC ] and its like, until BEL or ESC \
)

const escape = 0x1b

// next reads one byte, and reports whether it belongs to an escape code.
func (s escapeState) next(c byte) (after escapeState, inCode bool) {
	switch {
	case c == escape:
		return inEscape, true
	case s == inText, c == '\n': // a newline ends any code, so that a broken one hides one line at most
		return inText, false
	case s == inString && c == '\a':
		return inText, true
	case s == inString:
		return inString, true
	case s == inControl && isParameter(c), s == inEscape && c == '[':
		return inControl, true
	case s == inEscape && strings.IndexByte("]PX^_", c) >= 0:
		return inString, true
	case s == inEscape && c >= 0x20 && c < 0x30:
		return inEscape, true
	}
	return inText, c >= 0x30 && c < 0x7f
}

// controlLength is the length of the whole ESC [ code that text starts with, or 0.
func controlLength(text []byte) int {
	if len(text) < 3 || text[0] != escape || text[1] != '[' {
		return 0
	}
	for i, c := range text[2:] {
		if isFinal(c) {
			return i + 3
		}
		if !isParameter(c) {
			break
		}
	}
	return 0
}

// An ESC [ code is any number of parameter bytes, and a final one.
func isParameter(c byte) bool { return c >= 0x20 && c < 0x40 }
func isFinal(c byte) bool     { return c >= 0x40 && c < 0x7f }

// MaxUnfinished is how much of the end of its text Unfinished looks at.
const MaxUnfinished = 4 << 10

// Unfinished counts the bytes at the end of text that are the start of an escape code or of a character.
func Unfinished(text []byte) int {
	text = text[max(len(text)-MaxUnfinished, 0):]
	text = text[bytes.LastIndexByte(text, '\n')+1:]
	if n := unfinishedCode(text); n > 0 {
		return n
	}
	for n := min(len(text), utf8.UTFMax-1); n > 0; n-- {
		if !utf8.FullRune(text[len(text)-n:]) {
			return n
		}
	}
	return 0
}

func unfinishedCode(text []byte) int {
	start, state := lastCode(text)
	if state == inText {
		return 0
	}
	if start == len(text)-1 { // a lone ESC may be about to close a string
		if earlier, state := lastCode(text[:start]); state == inString {
			start = earlier
		}
	}
	return len(text) - start
}

// lastCode finds the last escape code in text, and the state at the end of text.
func lastCode(text []byte) (start int, state escapeState) {
	start = bytes.LastIndexByte(text, escape)
	if start < 0 {
		return 0, inText
	}
	for _, c := range text[start:] {
		state, _ = state.next(c)
	}
	return start, state
}
