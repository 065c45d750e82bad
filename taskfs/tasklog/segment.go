package tasklog

import (
	"encoding/binary"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// freeFlips changes of stream fill one block. Further ones count toward the cap, or a
// command that alternates byte by byte would take nine times its share.
const freeFlips = disk.BlockSize / flipSize

// segmentWriter appends to one segment's files.
type segmentWriter struct {
	data, streams disk.File
	times         timesWriter
	start         int64
	flips         int64
	room          int64 // how many more bytes it may take
	charged       int64 // the part of its streams and times files that counts toward the cap
}

// charge is how much of a segment's lists of flips and stamps counts toward the cap. The
// first stamp is free, so that the smallest segment has room for output.
func charge(flips, stamps int64) int64 {
	return max(flips-freeFlips, 0)*flipSize + max(stamps-1, 0)*stampSize
}

// createFile opens a file of a segment, empty.
func createFile(path string) (disk.File, error) {
	return disk.Open(path, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC)
}

// createSegment leaves the streams and times files until they are needed.
func createSegment(path string, start, room int64) (*segmentWriter, error) {
	data, err := createFile(path)
	if err != nil {
		return nil, err
	}
	return &segmentWriter{data: data, streams: disk.File{FD: -1}, times: newTimesWriter(path), start: start, room: room}, nil
}

func (s *segmentWriter) close() {
	s.data.Close()
	s.streams.Close()
	s.times.file.Close()
}

// describe records the stream and the time of the bytes from offset on. It comes before them,
// so that no reader mislabels them.
func (s *segmentWriter) describe(offset int64, stream Stream, now time.Time) error {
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

func (s *segmentWriter) flip(offset int64) (err error) {
	if s.streams.FD < 0 {
		s.streams, err = createFile(streamsPath(s.data.Path))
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
