package output

import (
	"io"
	"math"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
)

const (
	stampLayout = "2006-01-02T15:04:05.000Z07:00 "
	stampWidth  = int64(len("2006-01-02T15:04:05.000+00:00 "))

	// separator stands between lines of a search that are not neighbours, as grep's does.
	separator = "--\n"
)

// Formatter writes one log as a query asks: as it is, plain, dated or searched. It may be given
// one excerpt after another, and lines go on from one to the next.
type Formatter struct {
	query  Query
	out    stamper
	plain  *textutil.Plain // nil unless the query is for plain text, and is no search
	search *search         // nil unless it is a search

	timeline *tasklog.Timeline
	begun    bool
	midLine  bool  // of the log, which may be ahead of what has been written
	shown    bool  // a search has shown a line
	room     int64 // for what a search shows of this excerpt
	clipped  bool
}

// NewFormatter returns a Formatter that writes to w. The caller must Flush it.
func NewFormatter(w io.Writer, query Query) *Formatter {
	f := &Formatter{query: query, out: stamper{to: w, wanted: query.Timestamps}}
	switch {
	case query.Grep != nil:
		f.search = newSearch(query, f.showLine)
	case query.Plain:
		f.plain = textutil.NewPlain(&f.out)
	}
	return f
}

// DateFrames dates each frame of a \r progress line too, which on a terminal would erase the line's time.
func (f *Formatter) DateFrames() { f.out.frames = true }

// Write writes an excerpt, and tells gap, if that is not nil, of missing bytes at their place.
func (f *Formatter) Write(e *Excerpt, gap func(tasklog.Gap)) error {
	f.timeline = e.log.Timeline()
	f.room = roomFor(f.query.MaxBytes)
	if f.query.Follows { // what it shows may have begun on an earlier page
		f.room = math.MaxInt64
	}
	f.clipped = false
	if !f.begun && f.query.Timestamps && f.search == nil && f.query.Paging() { // an earlier page dated this line
		f.midLine = !e.startsLine()
		f.out.midLine = f.midLine
	}
	f.begun = true
	return e.visit(func(chunk tasklog.Chunk) error {
		if err := f.take(chunk); err != nil {
			return err
		}
		e.explain(chunk, gap)
		return nil
	})
}

func (f *Formatter) take(chunk tasklog.Chunk) error {
	switch {
	case f.search != nil:
		return f.search.take(chunk)
	case chunk.Missing > 0:
		return nil
	case f.query.Timestamps:
		return f.takeDated(chunk)
	}
	return f.write(chunk.Data)
}

// takeDated writes a line or a frame at a time, each with the time of its first byte. Plain text
// is written when its line ends, and has the time of the line's start.
func (f *Formatter) takeDated(chunk tasklog.Chunk) error {
	for at := 0; at < len(chunk.Data); {
		end := lineEnd(chunk.Data, at)
		if !f.midLine || f.plain == nil {
			f.out.setTime(f.timeline.At(chunk.Offset + int64(at)))
		}
		if err := f.write(chunk.Data[at:end]); err != nil {
			return err
		}
		f.midLine = chunk.Data[end-1] != '\n'
		at = end
	}
	return nil
}

func (f *Formatter) write(data []byte) (err error) {
	if f.plain != nil {
		_, err = f.plain.Write(data)
	} else {
		_, err = f.out.Write(data)
	}
	return err
}

// sizeShown is the most that showLine writes.
func (q Query) sizeShown(l line) int64 {
	size := int64(len(l.text)) + 1 + q.stampSize()
	if l.apart && q.Context > 0 {
		size += int64(len(separator))
	}
	return size
}

func (f *Formatter) showLine(l line) error {
	l.apart = l.apart && f.shown
	excess := f.query.sizeShown(l) - f.room
	f.room -= f.query.sizeShown(l)
	if excess > 0 {
		f.clipped = true
		if excess >= int64(len(l.text)) {
			return nil
		}
		l.text = l.text[:int64(len(l.text))-excess]
		l.text = l.text[:len(l.text)-textutil.Unfinished(l.text)]
	}
	if l.apart && f.query.Context > 0 {
		if _, err := io.WriteString(f.out.to, separator); err != nil {
			return err
		}
	}
	f.shown = true
	if f.query.Timestamps {
		f.out.setTime(f.timeline.At(l.offset))
	}
	if _, err := f.out.Write(l.text); err != nil {
		return err
	}
	_, err := f.out.Write(newline)
	return err
}

// Flush writes a last line that has no newline.
func (f *Formatter) Flush() error {
	switch {
	case f.search != nil:
		return f.search.flush()
	case f.plain != nil:
		return f.plain.Flush()
	}
	return nil
}

// Undated reports whether a line was written without the time that was asked for.
func (f *Formatter) Undated() bool { return f.out.undated }

// Clipped reports whether a search showed less than it found in the last excerpt, for lack of room.
func (f *Formatter) Clipped() bool { return f.clipped }
