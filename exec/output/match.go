package output

import (
	"bytes"
	"errors"
	"regexp"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// matchOverlap is how much earlier output a match may reach back into.
const matchOverlap = 64 << 10

// ParsePattern reads a regular expression for a Matcher, in which ^ and $ match at lines.
func ParsePattern(text string) (*regexp.Regexp, error) {
	if text == "" || len(text) > task.MaxTextBytes {
		return nil, fault.Invalidf("a pattern must hold from 1 to %d bytes", task.MaxTextBytes)
	}
	if _, err := regexp.Compile(text); err != nil {
		return nil, fault.Invalidf("%w", err)
	}
	return regexp.Compile("(?m)" + text)
}

// Matcher searches a growing log, reading each byte from the disk once.
type Matcher struct {
	pattern  *regexp.Regexp
	offset   int64
	window   []byte
	searched int // how much of the window has been
}

// NewMatcher starts at the beginning of a log.
func NewMatcher(pattern *regexp.Regexp) *Matcher { return &Matcher{pattern: pattern} }

var errMatched = errors.New("matched")

// Match reports whether what the log has gained since the last call completes a match.
func (m *Matcher) Match(log *tasklog.Log) (bool, error) {
	err := log.Scan(m.offset, log.End, func(chunk tasklog.Chunk) error {
		m.window = append(m.window, chunk.Data...)
		if chunk.Missing > 0 || len(m.window) > 4*matchOverlap {
			return m.search(chunk.Missing > 0)
		}
		return nil
	})
	m.offset = max(m.offset, log.End)
	if err == nil {
		err = m.search(false)
	}
	if errors.Is(err, errMatched) {
		return true, nil
	}
	return false, err
}

// search tries the window, then keeps its last lines, unless a gap follows them.
func (m *Matcher) search(gap bool) error {
	if len(m.window) > m.searched && m.pattern.Match(m.window) {
		return errMatched
	}
	kept := m.window[max(len(m.window)-matchOverlap, 0):]
	if gap {
		kept = nil
	} else if _, whole, found := bytes.Cut(kept, []byte("\n")); found && len(kept) < len(m.window) {
		kept = whole
	}
	m.window = m.window[:copy(m.window, kept)]
	m.searched = len(m.window)
	return nil
}
