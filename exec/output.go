package exec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// PageBytes bounds the JSON of output, unless told otherwise.
const PageBytes = 64 << 10

// OutputQuery chooses a part of a task's output. Numbers may be units.Unset.
type OutputQuery struct {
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

// NewOutputQuery asks for everything.
func NewOutputQuery() OutputQuery {
	return OutputQuery{Stdout: true, Stderr: true, Head: units.Unset, Tail: units.Unset, MaxBytes: units.Unset, Since: units.Unset}
}

func (q OutputQuery) paging() bool { return q.New || q.Since != units.Unset }

func (q OutputQuery) wants(stream tasklog.Stream) bool {
	return stream == tasklog.Stdout && q.Stdout || stream == tasklog.Stderr && q.Stderr
}

// answer reports whether the query is for an agent's message. Asking for one stream or
// one attempt is asking for the log.
func (q OutputQuery) answer(record *task.Record) bool {
	return record.Agent != nil && !q.Raw && q.Stdout && q.Stderr && q.Attempt == 0
}

// Page is the JSON of output.
type Page struct {
	ID             string          `json:"task_id"`
	Type           string          `json:"task_type"`
	Agent          string          `json:"agent,omitempty"`
	Status         task.Status     `json:"status"`
	Output         string          `json:"output"`
	NextCursor     int64           `json:"next_cursor"`
	Truncated      bool            `json:"truncated"`
	DroppedBytes   int64           `json:"dropped_bytes"`
	ExitCode       *int            `json:"exit_code,omitempty"`
	Error          *task.Failure   `json:"error,omitempty"`
	ShutdownOrigin task.Origin     `json:"shutdown_origin,omitempty"`
	Structured     json.RawMessage `json:"structured,omitempty"`
}

// Page reads the excerpt into memory.
func (e *Excerpt) Page(plain bool) (*Page, error) {
	text, err := e.text()
	if plain {
		text = textutil.PlainText(text)
	}
	t := e.task
	page := &Page{
		ID: t.ID, Type: t.Type, Agent: t.Agent, Status: t.Status,
		Output: text, NextCursor: e.to, Truncated: e.truncated(), DroppedBytes: e.dropped(),
	}
	if r := t.Result; r != nil {
		page.ExitCode, page.Error, page.ShutdownOrigin, page.Structured = r.ExitCode, r.Error, r.ShutdownOrigin, r.Structured
	}
	return page, err
}

// Output chooses a part of a task's output. Under New, no later call gets the same part.
func (m *Manager) Output(key task.Key, query OutputQuery) (*Excerpt, error) {
	for {
		// The task is read first: if it has finished, the log is complete.
		t, err := m.observe(key)
		if err != nil {
			return nil, err
		}
		if !query.New {
			since := max(query.Since, 0)
			return m.excerpt(t, query, position{since, since})
		}
		if excerpt, err := m.takeNew(t, query); !errors.Is(err, errOvertaken) {
			return excerpt, err
		}
	}
}

func (m *Manager) excerpt(t *Task, query OutputQuery, start position) (*Excerpt, error) {
	dir := m.root.Dir(t.key())
	open := dir.Output
	if query.answer(t.record) {
		open = dir.Answer
	}
	log, err := open()
	if err != nil {
		return nil, err
	}
	if t.Result != nil && !query.answer(t.record) { // a full disk may have taken the end
		log.End = max(log.End, t.Result.OutputBytes)
	}
	if n, offsets := query.Attempt, t.record.RetryOffsets; n > max(t.Attempt, 1) {
		return nil, fault.Invalidf("task %s has no attempt %d: it has made %d", t.ID, n, t.Attempt)
	} else if n > 0 {
		if n > 1 && n-2 < len(offsets) {
			log.Start = offsets[n-2]
		}
		if n-1 < len(offsets) {
			log.End = offsets[n-1]
		}
	}
	excerpt, err := newExcerpt(log, query, start, t.Result != nil)
	if err != nil {
		return nil, err
	}
	excerpt.task = t
	return excerpt, nil
}

var errOvertaken = errors.New("another reader moved the cursor")

// takeNew finds the new output without the lock, and takes it only to move the cursors.
func (m *Manager) takeNew(t *Task, query OutputQuery) (*Excerpt, error) {
	old, err := m.root.Dir(t.key()).Cursors()
	if err != nil {
		return nil, err
	}
	moved, start := old, position{old.Stdout, old.Stderr}
	if query.answer(t.record) {
		start = position{old.Answer, old.Answer}
	}
	query.WholeCharacters = true
	excerpt, err := m.excerpt(t, query, start)
	if err != nil || excerpt.Empty() {
		return excerpt, err
	}
	if query.answer(t.record) {
		moved.Answer = excerpt.to
	} else {
		if query.Stdout {
			moved.Stdout = max(old.Stdout, excerpt.to)
		}
		if query.Stderr {
			moved.Stderr = max(old.Stderr, excerpt.to)
		}
	}
	err = m.onKey(t.key(), func(c *change, record *task.Record) error {
		if current, err := m.root.Dir(t.key()).Cursors(); err != nil || current != old {
			return errOvertaken
		}
		return c.SetCursors(record, moved)
	})
	if taskfs.IsReadOnly(err) || taskfs.IsFull(err) {
		m.warn(fmt.Errorf("--new will return this output again: %w", err))
		excerpt.unsaved = true
		return excerpt, nil
	}
	return excerpt, err
}

// Follow passes on a task's output as it comes, and a last, Final excerpt when the task
// has finished. The query's bounds choose where it starts; MaxBytes also sizes each page.
func (m *Manager) Follow(ctx context.Context, key task.Key, query OutputQuery, visit func(*Excerpt) error) error {
	return m.follow(ctx, []*follower{{key, query, visit}})
}

// FollowAll is Follow for several tasks at once. It tells visit which one an excerpt is from.
func (m *Manager) FollowAll(ctx context.Context, tasks []*Task, query OutputQuery, visit func(int, *Excerpt) error) error {
	followers := make([]*follower, len(tasks))
	for i, t := range tasks {
		followers[i] = &follower{t.key(), query, func(e *Excerpt) error { return visit(i, e) }}
	}
	return m.follow(ctx, followers)
}

// follower is a reader's place in one task's output.
type follower struct {
	key   task.Key
	query OutputQuery
	visit func(*Excerpt) error
}

func (m *Manager) follow(ctx context.Context, followers []*follower) error {
	return m.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		var unfinished []*follower
		for _, f := range followers {
			if w.MayHaveChanged(f.key) {
				if finished, err := m.advance(ctx, f); err != nil {
					return false, err
				} else if finished {
					w.Forget(f.key)
					continue
				}
				w.Activity(f.key)
			}
			unfinished = append(unfinished, f)
		}
		followers = unfinished
		return len(followers) == 0, nil
	})
}

// advance passes on all the output that there is so far.
func (m *Manager) advance(ctx context.Context, f *follower) (finished bool, err error) {
	query := &f.query
	query.WholeCharacters = true
	for more := true; more && ctx.Err() == nil; {
		excerpt, err := m.Output(f.key, *query)
		if err != nil {
			return false, err
		}
		more = excerpt.cut && query.Tail == units.Unset && query.paging()
		if more && excerpt.Final() { // it is not over for the reader until the last page
			early := *excerpt.task
			early.Result, excerpt.task = nil, &early
		}
		if !excerpt.Empty() || excerpt.Final() {
			if err := f.visit(excerpt); err != nil || excerpt.Final() {
				return true, err
			}
		}
		query.Since, query.Tail = excerpt.to, units.Unset
		query.New = query.New && !excerpt.unsaved
	}
	return false, nil
}

// Patch opens what a task changed in its worktree.
func (m *Manager) Patch(key task.Key) (io.ReadCloser, error) {
	t, err := m.observe(key)
	switch {
	case err != nil:
		return nil, err
	case t.record.Worktree == nil:
		return nil, fault.Refusedf("task %s has no patch: it did not run with --worktree", t.ID)
	case t.Result == nil:
		return nil, errStillActive(t.record)
	}
	patch, err := os.Open(m.root.Dir(key).PatchPath())
	if !errors.Is(err, fs.ErrNotExist) {
		return patch, err
	}
	problem := fault.Refusedf("no patch was captured for task %s", t.ID)
	if t.Result.KeptWorktree != "" {
		return nil, problem.Hintf("its worktree was kept: %s", t.Result.KeptWorktree)
	}
	return nil, problem
}
