package tasklog

import (
	"bytes"
	"slices"

	"tasks/taskfs/disk"
)

// LineBefore returns what one stream had written at offset, from its last newline on, and n
// bytes at most. It stops at a gap. The cost does not depend on how much
// the other stream wrote in between.
func (l *Log) LineBefore(stream Stream, offset int64, n int) ([]byte, error) {
	look := lookBack{stream: stream, room: int64(n), floor: l.Start, offset: offset}
	for _, s := range slices.Backward(l.segments) {
		if s.start >= look.offset || s.start == s.end {
			continue
		}
		if look.done() || s.end < look.offset || s.restored != nil {
			break
		}
		reader, err := s.open()
		if err != nil {
			return look.line, disk.IgnoreMissing(err) // dropped since the log was opened
		}
		err = look.through(reader)
		reader.close()
		if err != nil {
			return nil, err
		}
	}
	return look.line, nil
}

// lookBack gathers a line of one stream, from its end.
type lookBack struct {
	stream        Stream
	line          []byte
	room          int64
	floor, offset int64
}

func (b *lookBack) done() bool { return b.room == 0 || b.offset <= b.floor }

// through goes back to the start of a segment, a run of one stream at a time.
func (b *lookBack) through(r *segmentReader) error {
	for run := r.flipsUpTo(b.offset - 1); run >= 0 && !b.done(); run-- {
		start := max(r.start, b.floor)
		if run > 0 {
			for _, flip := range r.readFlips(run-1, 1) {
				start = min(max(start, flip), b.offset)
			}
		}
		if Stream(run%2) == b.stream {
			from := max(start, b.offset-b.room)
			data, err := r.data.ReadAt(make([]byte, b.offset-from), from-r.start)
			if err != nil {
				return err
			}
			b.prepend(data)
		}
		b.offset = start
	}
	return nil
}

func (b *lookBack) prepend(data []byte) {
	b.room -= int64(len(data))
	if newline := bytes.LastIndexByte(data, '\n'); newline >= 0 {
		data = data[newline:]
		b.room = 0
	}
	b.line = append(data, b.line...)
}
