package output

import (
	"bytes"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
)

const (
	// MaxContext bounds the lines that are kept in memory in case a match follows.
	MaxContext = 1000

	// A longer line is searched in pieces, which overlap.
	longestLine  = 512 << 10
	pieceOverlap = 4 << 10
)

// line is a line of plain text that a search shows.
type line struct {
	offset  int64  // where it starts in the log
	text    []byte // without its newline
	matches bool
	apart   bool // lines were left out before it
}

// search passes on the lines of plain text that match, and those around them, in constant memory.
type search struct {
	finder  finder
	context int
	show    func(line) error

	plain     *textutil.Plain // holds the unfinished line, and writes to text
	text      bytes.Buffer
	midLine   bool
	lineStart int64

	before  []line // the last lines that were not shown
	after   int    // how many more lines to show after a match
	skipped bool
	matched bool // the last line did
}

func newSearch(query Query, show func(line) error) *search {
	s := &search{finder: newFinder(query.Grep), context: query.Context, show: show}
	s.plain = textutil.NewPlain(&s.text)
	return s
}

// take searches the lines that a chunk completes.
func (s *search) take(chunk tasklog.Chunk) error {
	if chunk.Missing > 0 {
		err := s.flush()
		s.before = nil
		s.after = 0
		s.skipped = true
		return err
	}
	first := 0
	if s.midLine {
		first = lineEnd(chunk.Data, 0)
		if err := s.continueLine(chunk.Data[:first], chunk.Offset); err != nil {
			return err
		}
	}
	last := max(bytes.LastIndexByte(chunk.Data, '\n')+1, first)
	if err := s.takeLines(chunk.Data[first:last], chunk.Offset+int64(first)); err != nil {
		return err
	}
	return s.continueLine(chunk.Data[last:], chunk.Offset+int64(last))
}

// continueLine takes a part of a line that did not come in one chunk.
func (s *search) continueLine(data []byte, offset int64) error {
	if len(data) == 0 {
		return nil
	}
	if !s.midLine {
		s.midLine = true
		s.lineStart = offset
	}
	if _, err := s.plain.Write(data); err != nil {
		return err
	}
	if bytes.HasSuffix(data, newline) {
		return s.flush()
	}
	if s.plain.Held() < longestLine {
		return nil
	}
	if err := s.flush(); err != nil || s.matched {
		return err
	}
	overlap := data[max(len(data)-pieceOverlap, 0):]
	return s.continueLine(overlap, offset+int64(len(data)-len(overlap)))
}

// flush searches the unfinished line as it stands.
func (s *search) flush() error {
	if !s.midLine {
		return nil
	}
	s.midLine = false
	defer s.text.Reset()
	if err := s.plain.Flush(); err != nil {
		return err
	}
	return s.searchBlock(&block{text: s.text.Bytes(), offset: s.lineStart})
}

// takeLines takes whole lines. Most output is plain already, and is searched where it lies.
func (s *search) takeLines(data []byte, offset int64) error {
	if textutil.PlainPrefix(data) == len(data) {
		return s.searchBlock(&block{text: data, offset: offset})
	}
	defer s.text.Reset()
	if _, err := s.plain.Write(data); err != nil {
		return err
	}
	return s.searchBlock(&block{text: s.text.Bytes(), raw: data, offset: offset})
}

func (s *search) searchBlock(b *block) error {
	if len(b.text) == 0 {
		return nil
	}
	s.finder.reset(b.text)
	for at := 0; at < len(b.text); {
		start, end := s.finder.nextLine(at)
		if err := s.passOver(b, at, start); err != nil {
			return err
		}
		s.matched = start < end
		if s.matched {
			if err := s.showMatch(b.line(start, end)); err != nil {
				return err
			}
		}
		at = end
	}
	return nil
}

// passOver takes lines that do not match: the first may follow a match, and the last precede one.
func (s *search) passOver(b *block, from, to int) error {
	for ; s.after > 0 && from < to; s.after-- {
		end := lineEnd(b.text, from)
		if err := s.show(b.line(from, end)); err != nil {
			return err
		}
		from = end
	}
	kept := to
	for n := 0; n < s.context && kept > from; n++ {
		kept = bytes.LastIndexByte(b.text[:kept-1], '\n') + 1
	}
	s.skipped = s.skipped || kept > from
	for kept < to {
		end := lineEnd(b.text, kept)
		l := b.line(kept, end)
		l.text = bytes.Clone(l.text)
		s.before = append(s.before, l)
		kept = end
	}
	if excess := len(s.before) - s.context; excess > 0 {
		s.before = s.before[excess:]
		s.skipped = true
	}
	return nil
}

func (s *search) showMatch(match line) error {
	match.matches = true
	s.before = append(s.before, match)
	lines := s.before
	lines[0].apart = s.skipped
	s.before = lines[:0]
	s.after = s.context
	s.skipped = false
	for _, l := range lines {
		if err := s.show(l); err != nil {
			return err
		}
	}
	return nil
}

// block is lines of plain text, and where they came from.
type block struct {
	text   []byte
	raw    []byte // the same lines as the log has them, if they differ
	offset int64

	textAt, rawAt int // the start of one line in both
}

// line returns the line between two places in the text. Lines must be asked for in order.
func (b *block) line(start, end int) line {
	l := line{offset: b.offset + int64(start), text: bytes.TrimSuffix(b.text[start:end], newline)}
	if b.raw == nil {
		return l
	}
	for b.textAt < start {
		b.textAt = lineEnd(b.text, b.textAt)
		b.rawAt = lineEnd(b.raw, b.rawAt)
	}
	l.offset = b.offset + int64(b.rawAt)
	return l
}
