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
	to          io.Writer
	state       escapeState
	text        []byte // lines that are ready to be written, then the unfinished one
	start       int    // where that begins
	searched    int    // how much of text start accounts for
	returned    bool   // a \r has come, so the next text starts the line again
	afterC1Lead bool   // the last byte was c1Lead, and is held back
}

const maxPlainLine = 1 << 20

// c1Lead is the first byte of a C1 control in UTF-8, and of some printable characters too.
const c1Lead = 0xc2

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
	for rest := p.takeRuns(data); len(rest) > 0; rest = p.takeRuns(rest[1:]) {
		p.take(rest[0])
	}
	return len(data), p.emit()
}

// Held is the length of the unfinished line.
func (p *Plain) Held() int { return len(p.text) - p.lineStart() }

// lineStart is worked out only when it is needed, which for most lines is never.
func (p *Plain) lineStart() int {
	if at := bytes.LastIndexByte(p.text[p.searched:], '\n'); at >= 0 {
		p.start = p.searched + at + 1
	}
	p.searched = len(p.text)
	return p.start
}

// takeRuns is a quick way through text that needs no change, and through codes such as colours.
// It returns the data from the first byte that needs a closer look.
func (p *Plain) takeRuns(data []byte) []byte {
	if p.state != inText || p.afterC1Lead || p.returned {
		return data
	}
	for len(data) > 0 && !endsC1(data[0]) {
		room := maxPlainLine - 1 - (len(p.text) - p.start)
		n := PlainPrefix(data[:max(min(len(data), room), 0)])
		p.text = append(p.text, data[:n]...)
		code := controlLength(data[n:])
		data = data[n+code:]
		if code == 0 {
			break
		}
	}
	return data
}

// PlainPrefix is the length of a start of data that a Plain leaves as it is.
func PlainPrefix(data []byte) int {
	n := 0
	for n < len(data) {
		n += asciiPrefix(data[n:])
		for end := min(n+8, len(data)); n < end; n++ {
			c := data[n]
			mayBeC1 := c == c1Lead && (n+1 == len(data) || data[n+1] < 0xa0 || data[n+1] == c1Lead)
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
	if p.afterC1Lead {
		p.afterC1Lead = false
		p.keep(c1Lead)
	}
	p.endLine()
	return p.emit()
}

func (p *Plain) emit() error {
	ready := p.lineStart()
	if ready == 0 {
		return nil
	}
	_, err := p.to.Write(p.text[:ready])
	p.text = p.text[:copy(p.text, p.text[ready:])]
	p.start = 0
	p.searched = len(p.text)
	return err
}

func (p *Plain) endLine() {
	p.start = len(p.text)
	p.searched = len(p.text)
}

func (p *Plain) take(c byte) {
	if p.afterC1Lead {
		p.afterC1Lead = false
		if endsC1(c) {
			return
		}
		p.keep(c1Lead)
	}
	var inCode bool
	p.state, inCode = p.state.next(c)
	switch {
	case inCode:
	case c == '\n':
		p.text = append(p.text, c)
		p.returned = false
		p.endLine()
	case c == '\r':
		p.returned = true
	case c == c1Lead:
		p.afterC1Lead = true
	case c == '\t' || c >= 0x20 && c != 0x7f:
		p.keep(c)
	}
}

// endsC1 reports whether c, after c1Lead, makes a C1 control.
func endsC1(c byte) bool { return c >= 0x80 && c < 0xa0 }

func (p *Plain) keep(c byte) {
	start := p.lineStart()
	if p.returned {
		p.returned = false
		p.text = p.text[:start]
		p.searched = start
	}
	if endsC1(c) && bytes.HasSuffix(p.text[start:], []byte{c1Lead}) { // what stood between them was removed
		return
	}
	p.text = append(p.text, c)
	if len(p.text)-start >= maxPlainLine {
		p.endLine()
	}
}
