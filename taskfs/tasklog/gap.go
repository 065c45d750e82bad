package tasklog

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// The cap's gap follows from the cap. Any other cause is noted in a symbolic link, whose
// target is the text, because a short link needs no disk block.
const (
	writeErrorNote = outputLog + ".failed" // the error of the first write that failed
	crashNote      = outputLog + ".cut"    // a Cause, found at the first look after a restart
)

// Cause completes "missing: …".
type Cause string

// The causes that need no detail.
const (
	Capped            Cause = "dropped at the --max-output cap"
	DiskFull          Cause = "the disk was full"
	PowerCut          Cause = "lost in a power cut or a crash"
	PowerCutOrRemoved Cause = "lost in a power cut, unless the file was removed"
	Removed           Cause = "the log's file was removed or cut short"
)

// Gap is a run of bytes that are missing for one cause.
type Gap struct {
	Bytes int64
	Cause Cause
}

// History is what a log's task knows of how it was written.
type History struct {
	Limit      int64 // the cap, or 0
	Written    int64 // how many bytes it was given
	Growing    bool  // the writer may still be at work
	WriteError Cause // if its note could not be made either
}

func causeOf(err error) Cause {
	if disk.IsFull(err) {
		return DiskFull
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		err = errno
	}
	return Cause("writing failed (" + err.Error() + ")")
}

// readNote returns "" if there is no note.
func (l *Log) readNote(name string) Cause {
	text, err := os.Readlink(l.dir + "/" + name)
	if err != nil {
		return ""
	}
	return Cause(text)
}

// Explain divides a run of missing bytes among their causes.
func (l *Log) Explain(from, to int64) []Gap {
	other, inCap := Removed, Capped
	if failure := l.writeError(); failure != "" {
		other = failure
		inCap = Capped + ", or " + failure
	}
	if crash := l.readNote(crashNote); crash != "" {
		other = crash
	}
	capFrom, capTo := l.cappedRange()
	capFrom = min(max(capFrom, from), to)
	capTo = max(min(capTo, to), capFrom)
	// After a write that failed, with nothing stored since, the cap had nothing to drop.
	if capFrom == capTo || other == l.writeError() && l.Missing(to, l.End) == l.End-to {
		return []Gap{{to - from, other}}
	}
	gaps := []Gap{{capFrom - from, other}, {capTo - capFrom, inCap}, {to - capTo, other}}
	return slices.DeleteFunc(gaps, func(gap Gap) bool { return gap.Bytes == 0 })
}

func (l *Log) writeError() Cause {
	if noted := l.readNote(writeErrorNote); noted != "" {
		return noted
	}
	return l.History.WriteError
}

// cappedRange is the offsets that the cap may have dropped: from the end of the head, up to the
// least that it leaves of the tail. Changes of stream and times count toward both.
func (l *Log) cappedRange() (from, to int64) {
	limit := l.History.Limit
	if limit == 0 {
		return 0, 0
	}
	from = limit / headShare
	leastKept := limit - from - max(limit/tailShare, 1) - 2*(flipSize+stampSize)
	end := max(l.End, l.History.Written) // End may be that of one attempt
	for _, s := range l.segments {
		streams, _ := disk.Size(streamsPath(s.path)) // 0 if it has none
		times, _ := disk.Size(timesPath(s.path))     // likewise
		charged := charge(streams/flipSize, times/stampSize)
		if s.start < from {
			from -= charged
		} else {
			leastKept -= charged
		}
	}
	if l.History.Growing { // segments may have gone since the log was opened
		return from, end
	}
	return from, end - max(leastKept, 0)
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

// Gaps explains all that is missing from one offset to another.
func (l *Log) Gaps(from, to int64) (gaps []Gap) {
	for _, s := range l.segments {
		if s.start == s.end {
			continue
		}
		if end := min(s.start, to); from < end {
			gaps = append(gaps, l.Explain(from, end)...)
		}
		from = max(from, s.end)
	}
	if from < to {
		gaps = append(gaps, l.Explain(from, to)...)
	}
	return gaps
}

// Unexplained reports whether bytes are missing that neither the cap nor a failed write accounts for.
func (l *Log) Unexplained() bool {
	return slices.ContainsFunc(l.Gaps(l.Start, l.End), func(gap Gap) bool { return gap.Cause == Removed })
}

// HasFiles reports whether any segment is on the disk, even an empty one.
func (l *Log) HasFiles() bool { return len(l.segments) > 0 }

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
