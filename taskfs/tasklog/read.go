package tasklog

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"sort"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// Chunk is a run of one stream's bytes, or a gap.
type Chunk struct {
	Offset  int64
	Stream  Stream
	Data    []byte // valid until the visit returns
	Missing int64  // the length of a gap, which has no Data
}

// How much is read at once: of bytes going forward, going backward, and of flips.
const readWindow, backWindow, flipWindow = 64 << 10, 8 << 10, disk.BlockSize / flipSize

// Scan visits, in order and in constant memory, all from one offset to another.
func (l *Log) Scan(from, to int64, visit func(Chunk) error) error {
	buf := make([]byte, min(max(to-from, 0), readWindow))
	skipTo := func(offset int64) error {
		gap := Chunk{Offset: from, Missing: offset - from}
		from = max(from, offset)
		if gap.Missing > 0 {
			return visit(gap)
		}
		return nil
	}
	for _, s := range l.segments {
		if s.end <= from || s.start >= to || s.start == s.end || from >= to {
			continue
		}
		if s.restored != nil { // it is the last
			if err := skipTo(s.start); err != nil {
				return err
			}
			return visit(Chunk{Offset: from, Data: s.restored[from-s.start : min(to, s.end)-s.start]})
		}
		reader, err := s.open()
		if errors.Is(err, fs.ErrNotExist) { // dropped since the log was opened
			continue
		} else if err != nil {
			return err
		}
		err = skipTo(s.start)
		if err == nil {
			from, err = reader.scan(from, min(to, s.end), buf, visit)
		}
		reader.close()
		if err != nil {
			return err
		}
	}
	return skipTo(to)
}

// Before returns the start of the window of kept bytes that precedes offset, for
// reading a log from its end.
func (l *Log) Before(offset int64) int64 {
	kept := l.Start
	for _, s := range l.segments {
		if s.start < offset && s.start < s.end {
			kept = max(s.start, min(s.end, offset)-backWindow)
		}
	}
	return kept
}

type segmentReader struct {
	segment
	data, streams disk.File
	flips         int64 // how many the streams file holds
}

// open takes the streams file first. The writer removes that after the bytes, so if they are
// there, a streams file that was missing never existed.
func (s segment) open() (*segmentReader, error) {
	streams, flips, err := openStreams(s.path)
	if err != nil {
		return nil, err
	}
	data, err := disk.Open(s.path, unix.O_RDONLY)
	if err != nil {
		streams.Close()
		return nil, err
	}
	return &segmentReader{segment: s, data: data, streams: streams, flips: flips}, nil
}

// openStreams gives a segment that has no such file a closed one, with no flips.
func openStreams(segmentPath string) (streams disk.File, flips int64, err error) {
	streams, err = disk.Open(streamsPath(segmentPath), unix.O_RDONLY)
	if err != nil {
		return streams, 0, disk.IgnoreMissing(err)
	}
	size, err := streams.Size()
	if err != nil {
		streams.Close()
	}
	return streams, size / flipSize, err
}

func (r *segmentReader) close() {
	r.data.Close()
	r.streams.Close()
}

// readFlips returns up to n offsets, starting with the given one.
func (r *segmentReader) readFlips(first, n int64) (offsets []int64) {
	n = min(n, r.flips-first)
	if n <= 0 {
		return nil
	}
	raw, _ := r.streams.ReadAt(make([]byte, n*flipSize), first*flipSize) // without it, bytes are only mislabelled
	for ; len(raw) >= flipSize; raw = raw[flipSize:] {
		offsets = append(offsets, int64(binary.LittleEndian.Uint64(raw)))
	}
	return offsets
}

// flipsUpTo counts the flips at or before an offset. Its parity is that byte's stream.
func (r *segmentReader) flipsUpTo(offset int64) int64 {
	return int64(sort.Search(int(r.flips), func(i int) bool {
		flip := r.readFlips(int64(i), 1)
		return len(flip) == 0 || flip[0] > offset
	}))
}

// scan returns how far it got, which is short of to if the file was cut.
func (r *segmentReader) scan(from, to int64, buf []byte, visit func(Chunk) error) (int64, error) {
	passed := r.flipsUpTo(from)
	var ahead []int64
	var data []byte
	for from < to {
		var err error
		if len(data) == 0 {
			data, err = r.data.ReadAt(buf[:min(int64(len(buf)), to-from)], from-r.start)
			if len(data) == 0 {
				return from, err
			}
		}
		if len(ahead) == 0 {
			ahead = r.readFlips(passed, flipWindow)
		}
		if len(ahead) > 0 && ahead[0] <= from {
			ahead = ahead[1:]
			passed++
			continue
		}
		n := int64(len(data))
		if len(ahead) > 0 {
			n = min(n, ahead[0]-from)
		}
		if err := visit(Chunk{Offset: from, Stream: Stream(passed % 2), Data: data[:n]}); err != nil {
			return from, err
		}
		from += n
		data = data[n:]
	}
	return from, nil
}
