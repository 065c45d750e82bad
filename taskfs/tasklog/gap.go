package tasklog

import (
	"cmp"
	"errors"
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
	failure := l.writeError()
	outsideCap := cmp.Or(l.readNote(crashNote), failure, Removed)
	insideCap := Capped
	if failure != "" {
		insideCap = Capped + ", or " + failure
	}
	capFrom, capTo := l.cappedRange()
	capFrom = min(max(capFrom, from), to)
	capTo = max(min(capTo, to), capFrom)
	// After a write that failed, with nothing stored since, the cap had nothing to drop.
	failedSince := outsideCap == failure && l.Missing(to, l.End) == l.End-to
	if capFrom == capTo || failedSince {
		return []Gap{{to - from, outsideCap}}
	}
	gaps := []Gap{{capFrom - from, outsideCap}, {capTo - capFrom, insideCap}, {to - capTo, outsideCap}}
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
	from = headLimit(limit)
	leastKept := tailLimit(limit) - tailSegmentSize(limit) - 2*(flipSize+stampSize)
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
