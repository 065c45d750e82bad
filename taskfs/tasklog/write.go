package tasklog

import (
	"encoding/binary"
	"errors"
	"math"
	"sync"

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
	start         int64
	flips         int64
	room          int64
	charged       int64 // the part of its streams file that counts toward the cap
}

// NewWriter starts a log in dir that keeps at most limit bytes, or all of them if limit is
// 0. It makes no file until there is output.
func NewWriter(dir string, limit int64) *Writer {
	if limit == 0 {
		limit = math.MaxInt64
	}
	return &Writer{dir: dir, limit: limit, headEnd: limit / headShare}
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
	for len(data) > 0 {
		// Under a small cap, do not write what this very call would drop again.
		if excess := int64(len(data)) - w.tailLimit(); excess > 0 && w.offset >= w.headEnd {
			w.closeSegment()
			w.offset += excess
			data = data[excess:]
		}
		n, err := w.writeSome(stream, data)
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

func (w *Writer) writeSome(stream Stream, data []byte) (n int, err error) {
	if w.current == nil {
		if err := w.openSegment(); err != nil {
			return 0, err
		}
	}
	s := w.current
	data = data[:min(int64(len(data)), s.room)]
	w.makeRoom(int64(len(data)))
	if Stream(s.flips%2) != stream {
		if err := s.flip(w.offset); err != nil {
			return 0, err
		}
		if s.flips > freeFlips {
			s.room -= flipSize
			s.charged += flipSize
		}
	}
	n, err = s.data.WriteAt(data, w.offset-s.start)
	s.room -= int64(n)
	return n, err
}

// flip is written before the bytes that it describes, so that no reader mislabels them.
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
	w.current = &openSegment{data: data, streams: disk.File{FD: -1}, start: w.offset, room: max(w.limit/tailShare, 1)}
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
	_ = disk.Remove(path)
	_ = disk.Remove(streamsPath(path))
}

func (w *Writer) closeSegment() {
	s := w.current
	if s == nil {
		return
	}
	w.current = nil
	s.data.Close()
	s.streams.Close()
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
