package tasklog

import (
	"encoding/binary"
	"errors"
	"math"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// Under a cap, the first quarter is the head segment, which stays. The rest is up to
// six tail segments, of which the oldest goes as a new one is needed.
const (
	headShare = 4
	tailShare = 8

	// freeFlips changes of stream fill one block. Further ones count toward the cap, or a
	// command that alternates byte by byte would take nine times its share.
	freeFlips = disk.BlockSize / flipSize
)

// Writer appends to a task's log. It never fails: what cannot be written becomes
// a gap, and the command goes on. It is safe for concurrent use.
type Writer struct {
	Clock func() time.Time // dates what is written

	mu       sync.Mutex
	dir      string
	limit    int64
	offset   int64
	headEnd  int64 // the offset at which the tail begins
	current  *openSegment
	tail     []tailSegment // the closed ones, oldest first
	tailSize int64
	marker   string // an empty segment that shows how far a gap reaches
	failure  Cause
}

type tailSegment struct {
	path string
	size int64
}

type openSegment struct {
	data, streams disk.File
	times         timesWriter
	start         int64
	flips         int64
	room          int64
	charged       int64 // the part of its streams and times files that counts toward the cap
}

// charge is how much of a segment's lists of flips and stamps counts toward the cap. The
// first stamp is free, so that the smallest segment has room for output.
func charge(flips, stamps int64) int64 {
	return max(flips-freeFlips, 0)*flipSize + max(stamps-1, 0)*stampSize
}

// NewWriter starts a log in dir that keeps at most limit bytes, or all of them if limit is
// 0. It makes no file until there is output.
func NewWriter(dir string, limit int64) *Writer {
	if limit == 0 {
		limit = math.MaxInt64
	}
	return &Writer{Clock: time.Now, dir: dir, limit: limit, headEnd: limit / headShare}
}

func (w *Writer) tailLimit() int64 { return w.limit - w.limit/headShare }

// Offset is how many bytes have been given to Write.
func (w *Writer) Offset() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.offset
}

func (w *Writer) Write(stream Stream, data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := w.Clock()
	for len(data) > 0 {
		// Under a small cap, do not write what this very call would drop again.
		if excess := int64(len(data)) - w.tailLimit(); excess > 0 && w.offset >= w.headEnd {
			w.closeSegment()
			w.offset += excess
			data = data[excess:]
		}
		n, err := w.writeSome(stream, data, now)
		w.offset += int64(n)
		data = data[n:]
		if errors.Is(err, unix.EFBIG) && w.current != nil && w.offset > w.current.start {
			w.closeSegment() // this file may grow no further, as under ulimit -f, but the next may
			continue
		}
		if err != nil {
			w.closeSegment()
			w.noteFailure(err)
			w.offset += int64(len(data))
			w.markGap()
			return
		}
		if w.current.room <= 0 {
			w.closeSegment()
		}
	}
}

func (w *Writer) writeSome(stream Stream, data []byte, now time.Time) (n int, err error) {
	if w.current == nil {
		if err := w.openSegment(); err != nil {
			return 0, err
		}
	}
	s := w.current
	w.makeRoom(min(int64(len(data)), s.room))
	if err := s.describe(w.offset, stream, now); err != nil {
		return 0, err
	}
	data = data[:min(int64(len(data)), max(s.room, 1))]
	w.makeRoom(int64(len(data))) // describing it may have taken some
	n, err = s.data.WriteAt(data, w.offset-s.start)
	s.room -= int64(n)
	return n, err
}

// describe records the stream and the time of the bytes from offset on. It comes before them,
// so that no reader mislabels them.
func (s *openSegment) describe(offset int64, stream Stream, now time.Time) error {
	if Stream(s.flips%2) != stream {
		if err := s.flip(offset); err != nil {
			return err
		}
	}
	err := s.times.stamp(offset, now)
	charged := charge(s.flips, s.times.count)
	s.room -= charged - s.charged
	s.charged = charged
	if errors.Is(err, unix.EFBIG) && offset > s.start { // the next segment can be dated
		return err
	}
	if err != nil { // output without a time is better than none
		s.times.stampUnknown()
	}
	return nil
}

func (s *openSegment) flip(offset int64) (err error) {
	if s.streams.FD < 0 {
		s.streams, err = disk.Open(streamsPath(s.data.Path), unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC)
		if err != nil {
			return err
		}
	}
	err = s.streams.Write(binary.LittleEndian.AppendUint64(nil, uint64(offset)), s.flips*flipSize)
	if err == nil {
		s.flips++
	}
	return err
}

func (w *Writer) segmentPath() string { return w.dir + "/" + segmentName(outputLog, w.offset) }

func (w *Writer) openSegment() error {
	data, err := disk.Open(w.segmentPath(), unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC)
	if err != nil {
		return err
	}
	w.current = &openSegment{
		data: data, streams: disk.File{FD: -1}, times: newTimesWriter(data.Path),
		start: w.offset, room: max(w.limit/tailShare, 1),
	}
	if w.offset < w.headEnd {
		w.current.room = w.headEnd - w.offset
	}
	return nil
}

// makeRoom drops the oldest tail segments until n more bytes fit under the cap.
func (w *Writer) makeRoom(n int64) {
	for len(w.tail) > 0 && w.tailSize+w.offset-w.current.start+w.current.charged+n > w.tailLimit() {
		removeSegment(w.tail[0].path)
		w.tailSize -= w.tail[0].size
		w.tail = w.tail[1:]
	}
}

// removeSegment drops its errors: a segment that stays costs only room.
func removeSegment(path string) {
	for _, file := range segmentFiles(path) {
		_ = disk.Remove(file)
	}
}

func (w *Writer) closeSegment() {
	s := w.current
	if s == nil {
		return
	}
	w.current = nil
	s.data.Close()
	s.streams.Close()
	s.times.file.Close()
	if s.data.Path == w.marker {
		w.marker = ""
	}
	switch size := w.offset - s.start; {
	case size == 0:
		removeSegment(s.data.Path)
	case s.start >= w.headEnd:
		w.tail = append(w.tail, tailSegment{s.data.Path, size + s.charged})
		w.tailSize += size + s.charged
	default:
		w.headEnd -= s.charged
	}
}

func (w *Writer) noteFailure(err error) {
	if w.failure == "" {
		w.failure = causeOf(err)
		_ = disk.Symlink(string(w.failure), w.dir+"/"+writeErrorNote) // the result will say it too
	}
}

// Failure is why some output could not be written, or empty.
func (w *Writer) Failure() Cause {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failure
}

// markGap lets readers see that output is missing while the task still runs. An empty
// file takes no block, so this works on most full disks. Where it fails, the result still
// records how long the output was.
func (w *Writer) markGap() {
	if w.marker != "" {
		_ = disk.Remove(w.marker)
	}
	w.marker = w.segmentPath()
	_ = disk.WriteFile(w.marker, nil, false) // without it the gap shows once the task has settled
}

// Close ends the log.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closeSegment()
}
