// Package output chooses, pages and searches parts of a task's log. It knows logs, and
// nothing of the tasks that they belong to.
package output

import (
	"io"

	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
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
	// WholeCharacters is for a reader that will come back for the rest.
	WholeCharacters bool
}

// NewQuery asks for everything.
func NewQuery() Query {
	return Query{Stdout: true, Stderr: true, Head: units.Unset, Tail: units.Unset, MaxBytes: units.Unset, Since: units.Unset}
}

// Paging reports whether the query goes on from a cursor.
func (q Query) Paging() bool { return q.New || q.Since != units.Unset }

// Wants reports whether the query includes a stream.
func (q Query) Wants(stream tasklog.Stream) bool {
	return stream == tasklog.Stdout && q.Stdout || stream == tasklog.Stderr && q.Stderr
}

// WantsAnswer reports whether an agent's last message is meant. Asking for one stream or
// one attempt is asking for the log.
func (q Query) WantsAnswer() bool { return !q.Raw && q.Stdout && q.Stderr && q.Attempt == 0 }

// Destination is where output goes.
type Destination struct {
	Stdout, Stderr io.Writer
	// Gap, if set, is told of missing bytes at the place where they are.
	Gap func(tasklog.Gap)
}

// Preview is the end of a finished log, as a result holds it.
func Preview(log *tasklog.Log) (text string, truncated bool, err error) {
	query := NewQuery()
	query.Tail = task.PreviewLines
	query.MaxBytes = task.PreviewBytes
	excerpt, err := Select(log, query, Position{}, true)
	if err != nil {
		return "", false, err
	}
	text, err = excerpt.Text()
	return textutil.Tail(text, task.PreviewBytes), excerpt.Truncated(), err
}
