package output

import (
	"unicode/utf8"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
)

// joiner passes on each character and escape code in one piece, at the place of its last byte,
// whatever the other stream wrote in the middle of it. What one page holds back, the next finds
// again by looking behind its start, so a cursor needs no state.
type joiner struct {
	*Excerpt
	held   [2][]byte // each stream's unfinished end
	looked [2]bool   // held includes what came before the excerpt
}

// unfinishedAt is the start of a character or escape code that a stream had written at offset.
func (e *Excerpt) unfinishedAt(stream tasklog.Stream, offset int64) ([]byte, error) {
	line, err := e.log.LineBefore(stream, offset, textutil.MaxUnfinished)
	return line[len(line)-textutil.Unfinished(line):], err
}

// carried is what the page before this one held back of a stream.
func (e *Excerpt) carried(stream tasklog.Stream) ([]byte, error) {
	if !e.query.Wants(stream) || e.start[stream] > e.to {
		return nil, nil
	}
	return e.unfinishedAt(stream, max(e.from, e.start[stream]))
}

// visit passes on the excerpt's bytes and gaps, joined if the query needs that.
func (e *Excerpt) visit(visit func(tasklog.Chunk) error) error {
	if !e.query.joins() {
		return e.scan(e.from, e.to, visit)
	}
	j := &joiner{Excerpt: e}
	err := e.scan(e.from, e.to, func(chunk tasklog.Chunk) error { return j.take(chunk, visit) })
	// The rest will never come. A reader who asks again from the end has had them.
	if err == nil && e.final && e.to == e.log.End && (!e.Empty() || e.query.Follows) {
		return j.release(e.to, visit)
	}
	return err
}

func (j *joiner) lookBack(stream tasklog.Stream) (err error) {
	if !j.looked[stream] {
		j.looked[stream] = true
		j.held[stream], err = j.carried(stream)
	}
	return err
}

func (j *joiner) take(chunk tasklog.Chunk, visit func(tasklog.Chunk) error) error {
	if chunk.Missing > 0 {
		if err := j.release(chunk.Offset, visit); err != nil {
			return err
		}
		return visit(chunk)
	}
	if err := j.lookBack(chunk.Stream); err != nil {
		return err
	}
	end := j.held[chunk.Stream]
	earlier := len(end)
	end = append(end, chunk.Data[max(len(chunk.Data)-textutil.MaxUnfinished, 0):]...)
	unfinished := textutil.Unfinished(end)
	ready := earlier + len(chunk.Data) - unfinished

	first, second := chunk, chunk
	first.Data = end[:min(ready, earlier)]
	second.Data = chunk.Data[:ready-len(first.Data)]
	for _, part := range [...]tasklog.Chunk{first, second} {
		if len(part.Data) == 0 {
			continue
		}
		if err := visit(part); err != nil {
			return err
		}
	}
	j.held[chunk.Stream] = append(end[:0], end[len(end)-unfinished:]...)
	return nil
}

// release passes on what is held as it is, as the last bytes before an offset.
func (j *joiner) release(before int64, visit func(tasklog.Chunk) error) error {
	for _, stream := range bothStreams {
		if j.start[stream] > before { // it has been read past here
			continue
		}
		if err := j.lookBack(stream); err != nil {
			return err
		}
		held := j.held[stream]
		j.held[stream] = nil
		if len(held) == 0 {
			continue
		}
		if err := visit(tasklog.Chunk{Offset: before - 1, Stream: stream, Data: held}); err != nil {
			return err
		}
	}
	return nil
}

// split returns the ends of the character that offset splits, or else offset twice. For a reader
// of whole codes an escape code counts too. It looks only at bytes that lie together in the log.
func (e *Excerpt) split(offset int64) (before, after int64) {
	if !e.query.joins() {
		return e.character(offset)
	}
	text, at := e.runAround(offset)
	before = offset - int64(textutil.Unfinished(text[:at]))
	end := at
	for end < len(text) && textutil.Unfinished(text[:end]) > end-at {
		end++
	}
	return max(before, e.from), offset + int64(end-at)
}

// runAround reads the bytes near offset that one stream wrote together with the byte before it,
// and returns the place of offset in them.
func (e *Excerpt) runAround(offset int64) (text []byte, at int) {
	var stream tasklog.Stream
	from := max(offset-textutil.MaxUnfinished, e.log.Start)
	// If the bytes cannot be read, the offset stays, and copying them fails.
	_ = e.log.Scan(from, min(offset+textutil.MaxUnfinished, e.log.End), func(chunk tasklog.Chunk) error {
		if chunk.Missing > 0 || chunk.Stream != stream {
			if chunk.Offset >= offset {
				return errEnough
			}
			text = nil
			from = chunk.Offset + chunk.Missing
			stream = chunk.Stream
		}
		text = append(text, chunk.Data...)
		return nil
	})
	if from >= offset || offset-from > int64(len(text)) {
		return nil, 0
	}
	return text, int(offset - from)
}

// character returns the ends of the character that offset splits, or else offset twice.
func (e *Excerpt) character(offset int64) (before, after int64) {
	from := max(offset-utf8.UTFMax+1, e.from)
	var near []byte
	// If the bytes cannot be read, the offset stays, and copying them fails.
	_ = e.log.Scan(from, min(offset+utf8.UTFMax, e.log.End), func(chunk tasklog.Chunk) error {
		near = append(near, chunk.Data...)
		near = append(near, make([]byte, chunk.Missing)...) // a gap keeps its place
		return nil
	})
	for i := range min(offset-from, int64(len(near))) {
		_, size := utf8.DecodeRune(near[i:])
		if !utf8.FullRune(near[i:]) {
			return from + i, max(offset, e.log.End)
		}
		if from+i+int64(size) > offset {
			return from + i, from + i + int64(size)
		}
	}
	return offset, offset
}
