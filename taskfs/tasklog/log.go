// Package tasklog stores a task's output, under a cap, for readers that take no lock.
//
// A log is the bytes of both streams in order of arrival. Every byte has an offset, which
// it keeps whether or not it is still on the disk.
//
// The bytes lie in segments, named by their first offset: output.log, then
// output.OFFSET.log. Offsets that no segment covers are a gap: gap.go tells why.
// A segment starts on stdout. Its .streams file, if it has one, lists the
// offsets at which the stream switches, as little-endian 64-bit numbers. Its .times file says
// when its bytes arrived: see times.go.
//
// One supervisor writes the output, outside the journal, and syncs it at most once
// (powercut.go). An agent's answer is a log of one segment, answer.log or answer.OFFSET.log,
// which transactions write.
package tasklog

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"tasks/taskfs/disk"
)

const (
	outputLog = "output"
	answerLog = "answer"

	segmentSuffix = ".log"
	streamsSuffix = ".streams"
	timesSuffix   = ".times"
	flipSize      = 8
)

// Stream is one of a command's outputs.
type Stream int

// The streams.
const (
	Stdout Stream = iota
	Stderr
)

func segmentName(log string, start int64) string {
	if start == 0 {
		return log + segmentSuffix
	}
	return log + "." + strconv.FormatInt(start, 10) + segmentSuffix
}

func streamsPath(segmentPath string) string {
	return strings.TrimSuffix(segmentPath, segmentSuffix) + streamsSuffix
}

func timesPath(segmentPath string) string {
	return strings.TrimSuffix(segmentPath, segmentSuffix) + timesSuffix
}

// segmentFiles lists a segment's files, its bytes first. The others may not exist.
func segmentFiles(path string) []string { return []string{path, streamsPath(path), timesPath(path)} }

type segment struct {
	path       string
	start, end int64
	restored   []byte // its bytes, if it has no file
}

// Log is a task's output or answer as it stood at one moment.
type Log struct {
	Start, End int64
	History    History // set it before Explain
	Restored   Gap     // what Restore has put back
	dir        string
	segments   []segment
}

// OpenOutput opens the output that is stored in dir.
func OpenOutput(dir string) (*Log, error) {
	names, err := disk.ReadNames(dir)
	if err != nil {
		return nil, err
	}
	return findSegments(dir, names, outputLog)
}

// OpenAnswer opens the agent's last message that is stored in dir.
func OpenAnswer(dir string) (*Log, error) {
	names, err := disk.ReadNames(dir)
	if err != nil {
		return nil, err
	}
	return findAnswer(dir, names)
}

// OpenListed opens both logs, for a caller who has already listed dir.
func OpenListed(dir string, names []string) (output, answer *Log, err error) {
	output, err = findSegments(dir, names, outputLog)
	if err != nil {
		return nil, nil, err
	}
	answer, err = findAnswer(dir, names)
	return output, answer, err
}

// AnswerFile names the file of an answer that starts at an offset.
func AnswerFile(start int64) string { return segmentName(answerLog, start) }

// findAnswer keeps only the newest segment. An older one is an answer that is being replaced.
func findAnswer(dir string, names []string) (*Log, error) {
	log, err := findSegments(dir, names, answerLog)
	if err == nil && len(log.segments) > 0 {
		log.segments = log.segments[len(log.segments)-1:]
		log.Start = log.segments[0].start
	}
	return log, err
}

func findSegments(dir string, names []string, logName string) (*Log, error) {
	log := &Log{dir: dir}
	for _, name := range names {
		start, ok := segmentStart(logName, name)
		if !ok {
			continue
		}
		path := dir + "/" + name
		size, err := disk.Size(path)
		if errors.Is(err, fs.ErrNotExist) { // dropped since the listing
			continue
		} else if err != nil {
			return nil, err
		}
		end := start + size
		if end < start { // an overflow
			continue
		}
		log.segments = append(log.segments, segment{path: path, start: start, end: end})
		log.End = max(log.End, end)
	}
	slices.SortFunc(log.segments, func(a, b segment) int { return cmp.Compare(a.start, b.start) })
	return log, nil
}

// segmentStart is the inverse of segmentName.
func segmentStart(log, name string) (start int64, ok bool) {
	if name == segmentName(log, 0) {
		return 0, true
	}
	digits := strings.TrimSuffix(strings.TrimPrefix(name, log+"."), segmentSuffix)
	start, err := strconv.ParseInt(digits, 10, 64)
	return start, err == nil && start > 0 && name == segmentName(log, start)
}

// Missing counts the bytes from one offset to another that are not on the disk.
func (l *Log) Missing(from, to int64) int64 {
	missing := to - from
	for _, s := range l.segments {
		missing -= max(min(s.end, to)-max(s.start, from), 0)
	}
	return max(missing, 0)
}

// HasFiles reports whether any segment is on the disk, even an empty one.
func (l *Log) HasFiles() bool { return len(l.segments) > 0 }
