package output

import (
	"bytes"
	"errors"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/units"
)

// hit is a line that matches, with the lines around it. Under --grep, a query's bounds count
// hits and their plain text, and so apply to what is shown and not to what is searched.
type hit struct {
	from int64 // where its earlier lines start, even those that also follow the last hit
	own  int64 // where the lines start that the last hit does not show
	size int64 // of what it adds to the output, at most
	lead int64 // of the earlier lines that it shares with the last hit
}

// sizedLine is a line's place in the log, and its length in the output.
type sizedLine struct{ offset, size int64 }

// boundSearch is bound for a search.
func (e *Excerpt) boundSearch() (err error) {
	q := e.query
	e.next = e.to
	if !e.final && q.WholeCharacters && !q.Follows { // a match must not be lost between two pages
		e.next = e.lastLineStart()
		if q.Paging() {
			e.to = e.next
		}
	}
	switch {
	case q.keepsStart():
		err = e.keepFirstHits(q.Head, q.MaxBytes)
	case q.bounded():
		err = e.keepLastHits(q.Tail, q.MaxBytes)
	}
	e.next = min(e.next, e.to)
	return err
}

// hits visits the excerpt's hits, each once it is complete.
func (e *Excerpt) hits(visit func(hit) error) error {
	var current *hit
	var since []sizedLine // the lines shown since the last match
	finish := func(trailing []sizedLine) error {
		if current == nil {
			return nil
		}
		current.size += sizeOf(trailing)
		return visit(*current)
	}
	s := newSearch(e.query, func(l line) error {
		since = append(since, sizedLine{l.offset, e.query.sizeShown(l)})
		if !l.matches {
			return nil
		}
		around := len(since) - 1
		trailing := min(e.query.Context, around)
		if current == nil {
			trailing = 0
		}
		if err := finish(since[:trailing]); err != nil {
			return err
		}
		first := max(around-e.query.Context, 0)
		current = &hit{
			from: since[first].offset, own: since[trailing].offset,
			size: sizeOf(since[trailing:]), lead: sizeOf(since[min(first, trailing):trailing]),
		}
		since = since[:0]
		return nil
	})
	if err := e.visit(s.take); err != nil {
		return err
	}
	if err := s.flush(); err != nil {
		return err
	}
	return finish(since)
}

func sizeOf(lines []sizedLine) (size int64) {
	for _, l := range lines {
		size += l.size
	}
	return size
}

// keepFirstHits cuts the excerpt after a number of hits or bytes, each of which may be unset.
// A hit that is too large by itself stays, for the Formatter to cut short.
func (e *Excerpt) keepFirstHits(count int, size units.Size) error {
	room := roomFor(size)
	end := e.to
	err := e.hits(func(h hit) error {
		first := room == roomFor(size)
		room -= h.size
		if count == 0 || room < 0 && !first {
			end = h.own
			e.cut = true
			return errEnough
		}
		count--
		return nil
	})
	e.to = end
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// keepLastHits keeps the last hits or bytes, each of which may be unset.
func (e *Excerpt) keepLastHits(count int, size units.Size) error {
	var kept []hit
	var total int64
	tooMany := func() bool {
		if count != units.Unset && len(kept) > count {
			return true
		}
		return len(kept) > 1 && kept[0].lead+total > roomFor(size) // the last hit stays, whatever its size
	}
	err := e.hits(func(h hit) error {
		kept = append(kept, h)
		total += h.size
		for tooMany() {
			total -= kept[0].size
			kept = kept[1:]
			e.cut = true
		}
		return nil
	})
	// Nothing earlier is shown, so it need not be searched again.
	switch {
	case len(kept) > 0:
		e.from = kept[0].from
	case e.query.Follows && !e.final:
		e.from = e.lastLineStart()
	default:
		e.from = e.to
	}
	return err
}

// lastLineStart is where the excerpt's unfinished last line starts, or its end if there is none.
// Of a very long line only the end counts.
func (e *Excerpt) lastLineStart() int64 {
	floor := max(e.to-longestLine, e.from)
	for to := e.to; to > floor; to = e.log.Before(to) {
		start := int64(-1)
		// What cannot be read has no lines here, and fails when it is copied.
		_ = e.scan(max(e.log.Before(to), floor), to, func(chunk tasklog.Chunk) error {
			if at := bytes.LastIndexByte(chunk.Data, '\n'); at >= 0 {
				start = chunk.Offset + int64(at) + 1
			}
			return nil
		})
		if start >= 0 {
			return start
		}
	}
	return floor
}
