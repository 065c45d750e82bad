package screen

import (
	"bytes"
	"unicode/utf8"
)

const (
	bel      = 0x07
	shiftOut = 0x0e
	shiftIn  = 0x0f
	cancel   = 0x18
	esc      = 0x1b
	del      = 0x7f
)

type kind int

const (
	unfinished kind = iota // the rest of it has yet to come
	malformed
	ascii     // a run of printable characters
	character // one beyond ASCII
	control
	escape // ESC, intermediates, a final byte
	csi    // ESC [, parameters, intermediates, a final byte
	osc    // ESC ], a string
	dcs    // ESC P, a string
	otherString
)

// token is one piece of output, in the terms of ECMA-48.
type token struct {
	kind kind
	raw  []byte
	body []byte // a string, a CSI's parameters, or an escape's intermediates

	private, intermediate, final byte
}

// Longer runs of text are split, and longer sequences are malformed.
const longestRun, longestSequence = 4096, 160

// scan returns the first token of some output.
func scan(data []byte) token {
	switch b := data[0]; {
	case b == esc:
		return scanSequence(data)
	case b < ' ' || b == del:
		return token{kind: control, raw: data[:1], final: b}
	case b < del:
		return token{kind: ascii, raw: data[:span(data[:min(len(data), longestRun)], 0, ' ', '~')]}
	case !utf8.FullRune(data):
		return token{kind: unfinished, raw: data}
	}
	_, n := utf8.DecodeRune(data)
	return token{kind: character, raw: data[:n]}
}

// span returns where the bytes from low to high that begin at start end.
func span(data []byte, start int, low, high byte) int {
	for i, b := range data[start:] {
		if b-low > high-low { // below low, the difference wraps around
			return start + i
		}
	}
	return len(data)
}

func scanSequence(data []byte) token {
	if len(data) == 1 {
		return token{kind: unfinished, raw: data}
	}
	switch data[1] {
	case '[':
		return scanCSI(data)
	case ']':
		return scanString(data, osc)
	case 'P':
		return scanString(data, dcs)
	case 'X', '^', '_', 'k': // the last is a title, in screen and tmux
		return scanString(data, otherString)
	}
	end := span(data, 1, ' ', '/')
	return finish(token{kind: escape, body: data[1:end]}, data, end)
}

func scanCSI(data []byte) token {
	t := token{kind: csi}
	start := span(data, 2, '<', '?')
	if start > 2 {
		t.private = data[2]
	}
	middle := span(data, start, '0', ';')
	t.body = data[start:middle]
	end := span(data, middle, ' ', '?')
	if end > middle {
		t.intermediate = data[middle]
	}
	if start > 3 || end > middle+1 {
		t.kind = malformed
	}
	return finish(t, data, end)
}

// finish ends a sequence whose final byte belongs at end.
func finish(t token, data []byte, end int) token {
	switch {
	case end > longestSequence:
		return token{kind: malformed, raw: data[:min(end+1, len(data))]}
	case end == len(data):
		return token{kind: unfinished, raw: data}
	case data[end] < '0' || data[end] > '~':
		return token{kind: malformed, raw: data[:end]}
	}
	t.raw = data[:end+1]
	t.final = data[end]
	return t
}

func scanString(data []byte, kind kind) token {
	end := 2 + bytes.IndexAny(data[2:], "\a\x18\x1a\x1b")
	switch {
	case end < 2 || data[end] == esc && end+1 == len(data):
		return token{kind: unfinished, raw: data}
	case data[end] == bel:
		return token{kind: kind, raw: data[:end+1], body: data[2:end], final: bel}
	case data[end] == esc && data[end+1] == '\\':
		return token{kind: kind, raw: data[:end+2], body: data[2:end]}
	}
	return token{kind: malformed, raw: data[:end]}
}

// largestNumber is above every mode, and any count that fits a screen.
const largestNumber = 9999

// numbers lists a CSI's parameters. One that is left out is 0.
func (t token) numbers() []int {
	numbers := make([]int, 1, 4)
	for _, b := range t.body {
		if b > '9' {
			numbers = append(numbers, 0)
			continue
		}
		last := &numbers[len(numbers)-1]
		*last = min(*last*10+int(b-'0'), largestNumber)
	}
	return numbers
}

// pair is the first two of them.
func (t token) pair() (first, second int) {
	numbers := append(t.numbers(), 0)
	return numbers[0], numbers[1]
}
