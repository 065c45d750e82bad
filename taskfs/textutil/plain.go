package textutil

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"strings"
)

// Plain is a writer that removes escape sequences and control characters, and keeps
// only the last frame of a line that is redrawn with \r. It holds one line at most.
type Plain struct {
	to       io.Writer
	state    escapeState
	line     []byte
	ready    []byte
	returned bool // a \r has come, so the next text starts the line again
	latinLow bool // the last byte was the one that starts a C1 control in UTF-8
}

const maxPlainLine = 1 << 20

// NewPlain returns a Plain that writes to w. The caller must Flush it.
func NewPlain(w io.Writer) *Plain { return &Plain{to: w} }

// PlainText is text as a Plain would write it.
func PlainText(text string) string {
	var clean strings.Builder
	plain := NewPlain(&clean)
	_, _ = plain.Write([]byte(text)) // a strings.Builder cannot fail
	_ = plain.Flush()
	return clean.String()
}

func (p *Plain) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := p.takeText(rest)
		if n == 0 {
			p.take(rest[0])
			n = 1
		}
		rest = rest[n:]
	}
	return len(data), p.emit()
}

// Held is the length of the unfinished line.
func (p *Plain) Held() int { return len(p.line) }

// takeText takes the start of data in one piece, as far as it needs no change.
func (p *Plain) takeText(data []byte) (n int) {
	if p.state != inText || p.latinLow || p.returned || endsC1(data[0]) {
		return 0
	}
	text := data[:PlainPrefix(data[:min(len(data), maxPlainLine-1-len(p.line))])]
	rest := text
	if bytes.IndexByte(text, '\n') >= 0 {
		lines := bytes.LastIndexByte(text, '\n') + 1
		p.endLine()
		p.ready = append(p.ready, text[:lines]...)
		rest = text[lines:]
	}
	p.line = append(p.line, rest...)
	return len(text)
}

// PlainPrefix is the length of a start of data that a Plain leaves as it is.
func PlainPrefix(data []byte) int {
	n := 0
	for n < len(data) {
		n += asciiPrefix(data[n:])
		for end := min(n+8, len(data)); n < end; n++ {
			c := data[n]
			mayBeC1 := c == 0xc2 && (n+1 == len(data) || data[n+1] < 0xa0 || data[n+1] == 0xc2)
			if c < 0x20 && c != '\n' && c != '\t' || c == 0x7f || mayBeC1 {
				return n
			}
		}
	}
	return n
}

// asciiPrefix passes over printable ASCII and newlines, eight bytes at a time.
func asciiPrefix(data []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	rest := data
	for len(rest) >= 8 {
		// Each sum sets the top bit of the bytes that it names. Only a byte that is not ASCII can carry.
		word := binary.LittleEndian.Uint64(rest)
		fromSpace := word + (0x80-' ')*ones
		notNewline := (word ^ '\n'*ones) + 0x7f*ones
		fromDelete := word | (word + ones)
		if others := (notNewline&^fromSpace | fromDelete) & tops; others != 0 {
			return len(data) - len(rest) + bits.TrailingZeros64(others)/8
		}
		rest = rest[8:]
	}
	return len(data) - len(rest)
}

// Flush writes a last line that has no newline.
func (p *Plain) Flush() error {
	if p.latinLow {
		p.latinLow = false
		p.keep(0xc2)
	}
	p.endLine()
	return p.emit()
}

func (p *Plain) emit() (err error) {
	if len(p.ready) > 0 {
		_, err = p.to.Write(p.ready)
	}
	p.ready = p.ready[:0]
	return err
}

func (p *Plain) endLine() { p.ready, p.line = append(p.ready, p.line...), p.line[:0] }

func (p *Plain) take(c byte) {
	if p.latinLow {
		p.latinLow = false
		if endsC1(c) {
			return
		}
		p.keep(0xc2)
	}
	var inCode bool
	p.state, inCode = p.state.next(c)
	switch {
	case inCode:
	case c == '\n':
		p.line = append(p.line, c)
		p.returned = false
		p.endLine()
	case c == '\r':
		p.returned = true
	case c == 0xc2:
		p.latinLow = true
	case c == '\t' || c >= 0x20 && c != 0x7f:
		p.keep(c)
	}
}

// endsC1 reports whether c, after the byte 0xc2, makes a C1 control.
func endsC1(c byte) bool { return c >= 0x80 && c < 0xa0 }

func (p *Plain) keep(c byte) {
	if p.returned {
		p.line, p.returned = p.line[:0], false
	}
	if endsC1(c) && bytes.HasSuffix(p.line, []byte{0xc2}) { // what stood between them was removed
		return
	}
	p.line = append(p.line, c)
	if len(p.line) >= maxPlainLine {
		p.endLine()
	}
}
