// Package output chooses, pages and searches parts of a task's log. It knows logs, and
// nothing of the tasks that they belong to.
package output

import (
	"io"
	"math"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/units"
)

// PageBytes bounds the JSON of output, unless told otherwise.
const PageBytes = 64 << 10

// Query chooses a part of a task's output. Numbers may be units.Unset.
type Query struct {
	Stdout, Stderr bool
	Head, Tail     int
	MaxBytes       units.Size
	Since          int64
	New            bool
	Raw            bool // an agent's log, and not its answer
	Attempt        int  // 0 for all
	// WholeCharacters is for a reader that will come back for the rest. It keeps escape codes whole too.
	WholeCharacters bool
	// Follows is for a reader that goes on to the log's end, with one Formatter.
	Follows bool

	// The rest is for a Formatter.
	Plain      bool
	Timestamps bool
	Grep       *Pattern // only the lines of plain text that match; Head and Tail then count those
	Context    int      // and so many lines around each
}

// joins reports whether the reader needs characters and escape codes in one piece.
func (q Query) joins() bool { return q.WholeCharacters || q.Plain || q.Timestamps || q.Grep != nil }

// stampSize is the most that a time adds to a line.
func (q Query) stampSize() int64 {
	if q.Timestamps {
		return stampWidth
	}
	return 0
}

// roomFor is a size that may be unset, as a number of bytes.
func roomFor(size units.Size) int64 {
	if size == units.Unset {
		return math.MaxInt64
	}
	return int64(size)
}

// NewQuery asks for everything.
func NewQuery() Query {
	return Query{Stdout: true, Stderr: true, Head: units.Unset, Tail: units.Unset, MaxBytes: units.Unset, Since: units.Unset}
}

// ChooseStreams keeps the one stream that a caller has named. Naming both or neither keeps both.
func (q *Query) ChooseStreams(stdout, stderr bool) {
	q.Stdout = stdout || !stderr
	q.Stderr = stderr || !stdout
}

// Paging reports whether the query goes on from a cursor.
func (q Query) Paging() bool { return q.New || q.Since != units.Unset }

func (q Query) bounded() bool {
	return q.Head != units.Unset || q.Tail != units.Unset || q.MaxBytes != units.Unset
}

// keepsStart reports whether the query is bounded, and wants the start of what there is.
func (q Query) keepsStart() bool {
	return q.bounded() && q.Tail == units.Unset && (q.Head != units.Unset || q.Paging())
}

// Wants reports whether the query includes a stream.
func (q Query) Wants(stream tasklog.Stream) bool {
	return stream == tasklog.Stdout && q.Stdout || stream == tasklog.Stderr && q.Stderr
}

// WantsAnswer reports whether an agent's last message is meant. Asking for one stream, one
// attempt or times is asking for the log.
func (q Query) WantsAnswer() bool {
	return !q.Raw && q.Stdout && q.Stderr && q.Attempt == 0 && !q.Timestamps
}

// Destination is where output goes.
type Destination struct {
	Stdout, Stderr io.Writer
	// Gap, if set, is told of missing bytes at the place where they are.
	Gap func(tasklog.Gap)
}

func (d Destination) writer(stream tasklog.Stream) io.Writer {
	if stream == tasklog.Stderr {
		return d.Stderr
	}
	return d.Stdout
}
