package textutil

import (
	"bytes"
	"io"
	"strings"
)

// Plain is a writer that removes escape sequences and control characters, and keeps
// only the last frame of a line that is redrawn with \r. It holds one line at most.
type Plain struct {
	to       io.Writer
	state    plainState
	line     []byte
	ready    []byte
	returned bool // a \r has come, so the next text starts the line again
}

type plainState int

const (
	inText     plainState = iota
	inEscape              // after ESC
	inControl             // after ESC [
	inString              // after ESC ] and its like, until BEL or ESC \
	inLatinLow            // after the byte that starts a C1 control in UTF-8
)

const (
	escape       = 0x1b
	maxPlainLine = 1 << 20
)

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
	for _, c := range data {
		p.take(c)
	}
	return len(data), p.emit()
}

// Flush writes a last line that has no newline.
func (p *Plain) Flush() error {
	if p.state == inLatinLow {
		p.state = inText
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
	state := p.state
	p.state = inText
	if state == inLatinLow {
		if endsC1(c) {
			return
		}
		p.keep(0xc2)
	}
	switch {
	case c == '\n': // ends any sequence, so that a broken one hides one line at most
		p.line, p.returned = append(p.line, c), false
		p.endLine()
	case c == escape:
		p.state = inEscape
	case state == inEscape && c == '[', state == inControl && c >= 0x20 && c < 0x40:
		p.state = inControl
	case state == inEscape && strings.IndexByte("]PX^_", c) >= 0, state == inString && c != '\a':
		p.state = inString
	case state == inEscape && c >= 0x20 && c < 0x30:
		p.state = inEscape
	case state.endsWith(c):
	case c == '\r':
		p.returned = true
	case c == 0xc2:
		p.state = inLatinLow
	case c == '\t' || c >= 0x20 && c != 0x7f:
		p.keep(c)
	}
}

// endsWith reports whether c is the last byte of the sequence that is being read.
func (s plainState) endsWith(c byte) bool {
	return (s == inEscape || s == inControl) && c >= 0x30 && c < 0x7f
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
