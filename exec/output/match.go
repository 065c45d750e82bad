package output

import (
	"bytes"
	"errors"
	"strings"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
)

// matchOverlap is how much earlier output a match may reach back into.
const matchOverlap = 64 << 10

// Matcher searches a growing log, both as it is and as plain text, reading each byte from the disk once.
type Matcher struct {
	pattern  *Pattern
	offset   int64
	window   []byte
	searched int // how much of the window has been searched
}

// NewMatcher starts at the beginning of a log.
func NewMatcher(pattern *Pattern) *Matcher { return &Matcher{pattern: pattern} }

var errMatched = errors.New("matched")

// Match reports whether what the log has gained since the last call completes a match.
// final says that the log is complete.
func (m *Matcher) Match(log *tasklog.Log, final bool) (bool, error) {
	query := NewQuery()
	query.WholeCharacters = true
	query.Follows = true
	excerpt, err := Select(log, query, Position{m.offset, m.offset}, final)
	if err != nil {
		return false, err
	}
	err = excerpt.visit(func(chunk tasklog.Chunk) error {
		m.window = append(m.window, chunk.Data...)
		if chunk.Missing > 0 || len(m.window) > 4*matchOverlap {
			return m.search(chunk.Missing > 0)
		}
		return nil
	})
	m.offset = max(m.offset, excerpt.End())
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
	if len(m.window) > m.searched && m.matches() {
		return errMatched
	}
	kept := m.window[max(len(m.window)-matchOverlap, 0):]
	if gap {
		kept = nil
	} else if _, whole, found := bytes.Cut(kept, newline); found && len(kept) < len(m.window) {
		kept = whole
	}
	m.window = m.window[:copy(m.window, kept)]
	m.searched = len(m.window)
	return nil
}

func (m *Matcher) matches() bool {
	if m.pattern.regexp.Match(m.window) {
		return true
	}
	if textutil.PlainPrefix(m.window) == len(m.window) {
		return false
	}
	// Each frame of a progress line counts as a line, whichever was the last when the log was read.
	lines := strings.ReplaceAll(string(m.window), "\r\n", "\n")
	lines = strings.ReplaceAll(lines, "\r", "\n")
	return m.pattern.regexp.MatchString(textutil.PlainText(lines))
}
