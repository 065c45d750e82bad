package output

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/units"
)

// Excerpt is a part of a log, chosen but not yet read.
type Excerpt struct {
	log      *tasklog.Log
	query    Query
	start    Position // where each stream was to be read from, before the bounds applied
	from, to int64
	next     int64 // where to go on from
	cut      bool  // a bound left something out
	final    bool  // the log is complete
}

// Position is an offset for each stream. They differ only under --new, when one stream
// has been read further than the other.
type Position [2]int64

var bothStreams = [...]tasklog.Stream{tasklog.Stdout, tasklog.Stderr}

// errEnough ends a scan early, and is no failure.
var errEnough = errors.New("enough")

// Select applies a query's bounds to the log from start on. final says that the log is complete.
func Select(log *tasklog.Log, query Query, start Position, final bool) (*Excerpt, error) {
	e := &Excerpt{log: log, query: query, start: start, to: log.End, final: final}
	switch {
	case !query.Stderr:
		e.from = start[tasklog.Stdout]
	case !query.Stdout:
		e.from = start[tasklog.Stderr]
	default:
		e.from = min(start[tasklog.Stdout], start[tasklog.Stderr])
	}
	e.from = min(max(e.from, log.Start), e.to)
	if !final && query.WholeCharacters { // the rest of the last character is still to come
		e.to, _ = e.split(e.to)
	}
	if query.Grep != nil {
		return e, e.boundSearch()
	}
	return e, e.bound()
}

func (e *Excerpt) bound() (err error) {
	from, to := e.from, e.to
	switch q := e.query; {
	case q.keepsStart():
		err = e.keepStart(q.Head, q.MaxBytes)
	case q.bounded():
		err = e.keepEnd(q.Tail, q.MaxBytes)
	}
	if err == nil {
		e.cut = e.holdsAny(from, e.from) || e.holdsAny(e.to, to)
	}
	if !e.cut {
		e.from, e.to = from, to
	}
	e.next = e.to
	return err
}

// scan visits the chosen streams' bytes, and the gaps.
func (e *Excerpt) scan(from, to int64, visit func(tasklog.Chunk) error) error {
	err := e.log.Scan(from, to, func(chunk tasklog.Chunk) error {
		if chunk.Missing > 0 {
			return visit(chunk)
		}
		skip := max(e.start[chunk.Stream]-chunk.Offset, 0)
		if !e.query.Wants(chunk.Stream) || skip >= int64(len(chunk.Data)) {
			return nil
		}
		chunk.Offset += skip
		chunk.Data = chunk.Data[skip:]
		return visit(chunk)
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func (e *Excerpt) holdsAny(from, to int64) (found bool) {
	for ; to > from && !found; to = e.log.Before(to) {
		// What cannot be read holds nothing here, and fails when it is copied.
		_ = e.scan(max(e.log.Before(to), from), to, func(chunk tasklog.Chunk) error {
			found = found || len(chunk.Data) > 0
			return nil
		})
	}
	return found
}

// keepStart cuts the excerpt after a number of lines or bytes, each of which may be unset.
func (e *Excerpt) keepStart(lines int, size units.Size) error {
	room := roomFor(size) - e.query.stampSize()
	if e.query.joins() {
		for _, stream := range bothStreams {
			carried, err := e.carried(stream)
			if err != nil {
				return err
			}
			room -= int64(len(carried))
		}
	}
	if size != 0 {
		room = max(room, 1)
	}
	end := e.to
	err := e.scan(e.from, e.to, func(chunk tasklog.Chunk) error {
		for i, c := range chunk.Data {
			if lines == 0 || room <= 0 {
				end = chunk.Offset + int64(i)
				return errEnough
			}
			room--
			if c == '\n' {
				lines--
				room -= e.query.stampSize()
			}
		}
		return nil
	})
	if end == e.to {
		return err
	}
	// A page that is smaller than its first character must still move on.
	before, after := e.split(end)
	e.to = before
	if before <= e.from {
		e.to = after
	}
	return err
}

// keepEnd keeps the last lines or bytes, each of which may be unset. It reads backward,
// so the cost is that of what is kept.
func (e *Excerpt) keepEnd(lines int, size units.Size) error {
	room := roomFor(size) - e.query.stampSize()
	last := true
	for to := e.to; to > e.from; to = e.log.Before(to) {
		var window []tasklog.Chunk
		err := e.scan(max(e.log.Before(to), e.from), to, func(chunk tasklog.Chunk) error {
			chunk.Data = bytes.Clone(chunk.Data)
			window = append(window, chunk)
			return nil
		})
		if err != nil {
			return err
		}
		for _, chunk := range slices.Backward(window) {
			for i, c := range slices.Backward(chunk.Data) {
				if c == '\n' && !last {
					lines--
					room -= e.query.stampSize()
				}
				if lines == 0 || room <= 0 {
					_, after := e.split(chunk.Offset + int64(i) + 1)
					e.from = min(after, e.to)
					return nil
				}
				room--
				last = false
			}
		}
	}
	return nil
}

// span is a page, or else the whole log.
func (e *Excerpt) span() (from, to int64) {
	if e.query.Paging() {
		return e.from, e.to
	}
	return e.log.Start, e.log.End
}

// Query is what chose the excerpt.
func (e *Excerpt) Query() Query { return e.query }

// Dropped counts the bytes that are missing from a page, or else from the whole log.
func (e *Excerpt) Dropped() int64 { return e.log.Missing(e.span()) }

// Gaps says why those bytes are missing.
func (e *Excerpt) Gaps() []tasklog.Gap { return e.log.Gaps(e.span()) }

// Truncated reports whether anything was cut or dropped.
func (e *Excerpt) Truncated() bool { return e.cut || e.Dropped() > 0 }

// Empty reports whether there is neither a byte nor a gap to show.
func (e *Excerpt) Empty() bool { return e.from == e.to }

// End is the offset to go on from.
func (e *Excerpt) End() int64 { return e.next }

// Cut reports whether one of the query's bounds left something out.
func (e *Excerpt) Cut() bool { return e.cut }

// StartsLog reports whether the excerpt opens a log that itself starts past offset 0, as
// an agent's second message does.
func (e *Excerpt) StartsLog() bool { return e.from > 0 && e.from == e.log.Start }

// startsLine reports whether the chosen streams were between lines at the excerpt's start.
func (e *Excerpt) startsLine() bool {
	last := byte('\n')
	// If the bytes cannot be read, copying those that follow fails.
	if e.query.Stdout && e.query.Stderr {
		_ = e.log.Scan(max(e.from-1, e.log.Start), e.from, func(chunk tasklog.Chunk) error {
			if chunk.Missing == 0 {
				last = chunk.Data[0]
			}
			return nil
		})
		return last == '\n'
	}
	stream := tasklog.Stdout
	if e.query.Stderr {
		stream = tasklog.Stderr
	}
	end, _ := e.log.LineBefore(stream, e.from, 1) // as above
	return len(end) == 0 || end[0] == '\n'
}

// Copy writes the excerpt's bytes unchanged, in constant memory.
func (e *Excerpt) Copy(out Destination) error {
	return e.visit(func(chunk tasklog.Chunk) (err error) {
		if chunk.Missing == 0 {
			_, err = out.writer(chunk.Stream).Write(chunk.Data)
		}
		e.explain(chunk, out.Gap)
		return err
	})
}

// explain tells gap, if that is not nil, why a chunk is missing, if it is.
func (e *Excerpt) explain(chunk tasklog.Chunk, gap func(tasklog.Gap)) {
	if chunk.Missing == 0 || gap == nil {
		return
	}
	for _, part := range e.log.Explain(chunk.Offset, chunk.Offset+chunk.Missing) {
		gap(part)
	}
}

// Text reads the excerpt into memory.
func (e *Excerpt) Text() (string, error) {
	var text strings.Builder
	err := e.Copy(Destination{Stdout: &text, Stderr: &text})
	return text.String(), err
}

// RestoredNote says so if the excerpt has bytes that come from a result's preview.
func (e *Excerpt) RestoredNote() string {
	restored := e.log.Restored
	if restored.Bytes == 0 || e.Empty() || e.to <= e.log.History.Written-restored.Bytes {
		return ""
	}
	return fmt.Sprintf("the end of the log was %s; its last %d bytes are shown from the result's preview", restored.Cause, restored.Bytes)
}
