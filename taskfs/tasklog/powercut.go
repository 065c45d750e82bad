package tasklog

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// Sync makes the output in dir durable, with its names.
func Sync(dir string) error {
	log, err := OpenOutput(dir)
	if err != nil || !log.HasFiles() {
		return err
	}
	for _, s := range log.segments {
		for _, path := range segmentFiles(s.path) {
			if err := disk.IgnoreMissing(disk.With(path, unix.O_WRONLY, disk.File.Sync)); err != nil {
				return err
			}
		}
	}
	return disk.SyncDir(dir)
}

// NoteCrash records why the unexplained bytes of the log in dir are missing.
func NoteCrash(dir string, cause Cause) error {
	err := disk.Symlink(string(cause), dir+"/"+crashNote)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// TrimZeros cuts the NULs off the end of a log that is known to have ended otherwise. A power
// cut can keep a file's size, and lose its data.
func (l *Log) TrimZeros() error {
	if len(l.segments) == 0 {
		return nil
	}
	last := &l.segments[len(l.segments)-1]
	return disk.With(last.path, unix.O_RDWR, func(f disk.File) error {
		size := last.end - last.start
		buf := make([]byte, min(size, disk.BlockSize))
		for size > 0 {
			from := max(size-disk.BlockSize, 0)
			data, err := f.ReadAt(buf[:size-from], from)
			if err != nil {
				return err
			}
			size = from + int64(len(bytes.TrimRight(data, "\x00")))
			if size > from {
				break
			}
		}
		if last.start+size == last.end {
			return nil
		}
		last.end = last.start + size
		return f.Truncate(size)
	})
}

// Restore puts a result's preview in place of the end of a log that a power cut took.
func (l *Log) Restore(preview string) {
	var kept int64
	for _, s := range l.segments {
		if s.start < s.end {
			kept = s.end
		}
	}
	if kept >= l.End {
		return
	}
	cause := l.readNote(crashNote)
	tail := []byte(preview[max(int64(len(preview))-(l.End-kept), 0):])
	if cause == "" || len(tail) == 0 {
		return
	}
	l.segments = slices.DeleteFunc(l.segments, func(s segment) bool { return s.start == s.end })
	l.segments = append(l.segments, segment{start: l.End - int64(len(tail)), end: l.End, restored: tail})
	l.Restored = Gap{int64(len(tail)), cause}
}
