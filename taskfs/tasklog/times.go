package tasklog

import (
	"encoding/binary"
	"sort"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// A segment's .times file is a list of stamps. Each is an offset and a time in Unix milliseconds,
// as little-endian 64-bit numbers, and dates the bytes up to the next. The time 0 is unknown.
const (
	stampSize = 16

	// stampInterval is how long one stamp serves, which bounds both its error and the cost of a flood.
	stampInterval = 5 * time.Millisecond

	// stampWindow is how many stamps a Timeline reads at once.
	stampWindow = disk.BlockSize / stampSize
)

type stamp struct{ offset, millis int64 }

// timesWriter appends to a segment's .times file.
type timesWriter struct {
	file  disk.File
	count int64
	last  int64 // the newest stamp's time
}

func newTimesWriter(segmentPath string) timesWriter {
	return timesWriter{file: disk.File{FD: -1, Path: timesPath(segmentPath)}}
}

// stamp dates the bytes from offset on, unless the last stamp will do.
func (w *timesWriter) stamp(offset int64, now time.Time) (err error) {
	millis := now.UnixMilli()
	if age := millis - w.last; age >= 0 && age < stampInterval.Milliseconds() {
		return nil
	}
	if w.file.FD < 0 {
		w.file, err = createFile(w.file.Path)
		if err != nil {
			return err
		}
	}
	var raw [stampSize]byte
	binary.LittleEndian.PutUint64(raw[:], uint64(offset))
	binary.LittleEndian.PutUint64(raw[8:], uint64(millis))
	if err := w.file.Write(raw[:], w.count*stampSize); err != nil {
		return err
	}
	w.count++
	w.last = millis
	return nil
}

// stampUnknown keeps the last stamp from dating bytes that came later. It overwrites its time,
// which takes no room on a full disk.
func (w *timesWriter) stampUnknown() {
	if w.last == 0 {
		return
	}
	if w.file.Write(make([]byte, 8), w.count*stampSize-8) == nil { // else the next write tries again
		w.last = 0
	}
}

// Timeline tells when a log's bytes arrived. It is quickest when asked in order.
type Timeline struct {
	log    *Log
	stamps []stamp // they date the bytes from the first one's offset
	end    int64   // up to here
}

// Timeline reads nothing until it is asked.
func (l *Log) Timeline() *Timeline { return &Timeline{log: l} }

// At is when the byte at offset arrived, or the zero time if that is not known.
func (t *Timeline) At(offset int64) time.Time {
	if len(t.stamps) == 0 || offset < t.stamps[0].offset || offset >= t.end {
		t.load(offset)
	}
	after := sort.Search(len(t.stamps), func(i int) bool { return t.stamps[i].offset > offset })
	if after == 0 || t.stamps[after-1].millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(t.stamps[after-1].millis)
}

func (t *Timeline) load(offset int64) {
	t.stamps = nil
	for _, s := range t.log.segments {
		if offset < s.start || offset >= s.end {
			continue
		}
		t.stamps = s.stampsFrom(offset)
		t.end = s.end
		if len(t.stamps) == stampWindow { // there may be more
			t.end = min(t.stamps[stampWindow-1].offset, s.end)
		}
		if len(t.stamps) == 0 || t.stamps[0].offset > offset {
			t.stamps = append([]stamp{{offset: offset}}, t.stamps...)
		}
	}
}

// stampsFrom reads a window of stamps, starting with the one that dates offset. Times that
// cannot be read are unknown, as are those of a log that was written without any.
func (s segment) stampsFrom(offset int64) []stamp {
	if s.restored != nil {
		return nil
	}
	file, err := disk.Open(timesPath(s.path), unix.O_RDONLY)
	if err != nil {
		return nil
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return nil
	}
	after := sort.Search(int(size/stampSize), func(i int) bool {
		one := readStamps(file, i, 1)
		return len(one) == 0 || one[0].offset > offset
	})
	return readStamps(file, max(after-1, 0), stampWindow)
}

func readStamps(file disk.File, first, n int) (stamps []stamp) {
	raw, err := file.ReadAt(make([]byte, n*stampSize), int64(first)*stampSize)
	if err != nil {
		return nil
	}
	for ; len(raw) >= stampSize; raw = raw[stampSize:] {
		stamps = append(stamps, stamp{int64(binary.LittleEndian.Uint64(raw)), int64(binary.LittleEndian.Uint64(raw[8:]))})
	}
	return stamps
}
