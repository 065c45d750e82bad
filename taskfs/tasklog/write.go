package tasklog

import (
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
)

func headLimit(limit int64) int64 { return limit / headShare }

func tailLimit(limit int64) int64 { return limit - headLimit(limit) }

func tailSegmentSize(limit int64) int64 { return max(limit/tailShare, 1) }

// Writer appends to a task's log. It never fails: what cannot be written becomes
// a gap, and the command goes on. It is safe for concurrent use.
type Writer struct {
	Clock func() time.Time // dates what is written

	mu       sync.Mutex
	dir      string
	limit    int64
	offset   int64
	headEnd  int64 // the offset at which the tail begins
	current  *segmentWriter
	tail     []tailSegment // the closed ones, oldest first
	tailSize int64
	marker   string // an empty segment that shows how far a gap reaches
	failure  Cause
}

type tailSegment struct {
	path string
	size int64
}

// NewWriter starts a log in dir that keeps at most limit bytes, or all of them if limit is
// 0. It makes no file until there is output.
func NewWriter(dir string, limit int64) *Writer {
	if limit == 0 {
		limit = math.MaxInt64
	}
	return &Writer{Clock: time.Now, dir: dir, limit: limit, headEnd: headLimit(limit)}
}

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
		if excess := int64(len(data)) - tailLimit(w.limit); excess > 0 && w.offset >= w.headEnd {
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

func (w *Writer) segmentPath() string { return w.dir + "/" + segmentName(outputLog, w.offset) }

func (w *Writer) openSegment() (err error) {
	room := tailSegmentSize(w.limit)
	if w.offset < w.headEnd {
		room = w.headEnd - w.offset
	}
	w.current, err = createSegment(w.segmentPath(), w.offset, room)
	return err
}

// makeRoom drops the oldest tail segments until n more bytes fit under the cap.
func (w *Writer) makeRoom(n int64) {
	currentSize := w.offset - w.current.start + w.current.charged
	for len(w.tail) > 0 && w.tailSize+currentSize+n > tailLimit(w.limit) {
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
	s.close()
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
		_ = disk.Remove(w.marker) // readers pass over an empty segment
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
