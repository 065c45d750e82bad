package top

import (
	"context"
	"time"

	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/task"
)

// How much of the end of a log is read: to follow it, and to scroll back or search.
const (
	liveLines, liveBytes = 200, 32 << 10
	deepLines, deepBytes = 10_000, 1 << 20
)

// screenTimeout gives up on a supervisor that is stopped, so that other tasks' output can be read.
const screenTimeout = time.Second

// outputQuery is what a reading of output looks for.
type outputQuery struct {
	key      task.Key
	status   task.Status
	terminal bool
	search   string
	deep     bool
}

// reading is the result of an outputQuery.
type reading struct {
	query outputQuery
	text  string
	end   int64 // of the log
	err   error
}

func (q outputQuery) wantsScreen() bool { return q.terminal && q.search == "" && !q.deep }

// read returns the last reading again if the log has not grown.
func (q outputQuery) read(m *exec.Manager, last reading) reading {
	r := reading{query: q}
	if q.wantsScreen() {
		r.text, r.err = readScreen(m, q.key)
		return r
	}
	query := output.NewQuery()
	query.Plain = true
	query.Tail = liveLines
	query.MaxBytes = liveBytes
	excerpt, err := m.Output.Read(q.key, query)
	if err != nil {
		r.err = err
		return r
	}
	r.end = excerpt.End()
	if last.query == q && last.end == r.end && last.err == nil {
		return last
	}
	if q.deep || q.search != "" {
		r.text, r.err = q.readDeep(m, query)
	} else {
		r.text, r.err = textOf(excerpt)
	}
	return r
}

func (q outputQuery) readDeep(m *exec.Manager, query output.Query) (text string, err error) {
	query.Tail = deepLines
	query.MaxBytes = deepBytes
	if q.search != "" {
		query.Grep, err = output.ParsePattern(q.search)
		if err != nil {
			return "", err
		}
	}
	excerpt, err := m.Output.Read(q.key, query)
	if err != nil {
		return "", err
	}
	return textOf(excerpt)
}

func textOf(excerpt *exec.Excerpt) (string, error) {
	page, err := excerpt.Page()
	if err != nil {
		return "", err
	}
	return page.Output, nil
}

func readScreen(m *exec.Manager, key task.Key) (string, error) {
	ctx, release := context.WithTimeout(context.Background(), screenTimeout)
	defer release()
	page, err := m.Terminals.Screen(ctx, key)
	if err != nil {
		return "", err
	}
	return page.Output, nil
}
