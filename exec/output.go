package exec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"tasks/exec/engine"
	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// OutputService reads what tasks have printed.
type OutputService struct{ *session }

// Excerpt is a part of one task's output.
type Excerpt struct {
	*output.Excerpt
	task     *Task
	isAnswer bool
	follows  bool
	unsaved  bool // the cursors of --new could not be moved past it
}

// Final reports whether the task had finished, so that no output is to come.
func (e *Excerpt) Final() bool { return e.task.Result != nil }

// IsFollowed reports whether more excerpts are to come for the same reader.
func (e *Excerpt) IsFollowed() bool { return e.follows && !e.Final() }

// IsAnswer reports whether this is an agent's message, and not a log.
func (e *Excerpt) IsAnswer() bool { return e.isAnswer }

// Replaces reports whether an agent's new message starts here, after an earlier one.
func (e *Excerpt) Replaces() bool { return e.isAnswer && e.StartsLog() }

// Read chooses a part of a task's output. Under New, no later call gets the same part.
func (s OutputService) Read(key task.Key, query output.Query) (*Excerpt, error) {
	t, err := s.observe(key)
	if err != nil {
		return nil, err
	}
	return s.read(t, query)
}

// readAgain is Read for a task that was seen before.
func (s OutputService) readAgain(ref taskfs.Ref, query output.Query) (*Excerpt, error) {
	t, err := s.observeAgain(ref)
	if err != nil {
		return nil, err
	}
	excerpt, err := s.read(t, query)
	if err != nil || excerpt.Empty() {
		return excerpt, err
	}
	if err := s.checkNotReplaced(ref); err != nil {
		return nil, err
	}
	return excerpt, nil
}

// read takes a task that has just been observed: if that had finished, the log is complete.
func (s OutputService) read(t *Task, query output.Query) (*Excerpt, error) {
	if !query.New {
		since := max(query.Since, 0)
		return s.excerpt(t, query, output.Position{since, since})
	}
	excerpt, err := s.takeNew(t, query)
	if errors.Is(err, errOvertaken) {
		return s.readAgain(t.ref(), query)
	}
	return excerpt, err
}

// Whole is all the output of a task that has finished.
func (s OutputService) Whole(t *Task) (*Excerpt, error) {
	return s.excerpt(t, output.NewQuery(), output.Position{})
}

func wantsAnswer(t *Task, query output.Query) bool {
	return t.record.Agent != nil && query.WantsAnswer()
}

func (s OutputService) excerpt(t *Task, query output.Query, start output.Position) (*Excerpt, error) {
	log, err := s.openLog(t, query)
	if err != nil {
		return nil, err
	}
	excerpt, err := output.Select(log, query, start, t.Result != nil)
	if err != nil {
		return nil, err
	}
	return &Excerpt{Excerpt: excerpt, task: t, isAnswer: wantsAnswer(t, query), follows: query.Follows}, nil
}

// openLog opens the answer, the log, or one attempt's part of the log.
func (s OutputService) openLog(t *Task, query output.Query) (*tasklog.Log, error) {
	if wantsAnswer(t, query) {
		return s.root.Dir(t.key).Logs().Answer()
	}
	n := query.Attempt
	if n > max(t.Attempt, 1) {
		return nil, fault.Invalidf("task %s has no attempt %d: it has made %d", t.ID, n, t.Attempt)
	}
	start, known := t.record.AttemptStart(n)
	end, ended := t.record.AttemptStart(n + 1)
	if !known || n > 0 && n < t.Attempt && !ended {
		return nil, fault.Invalidf("only the last %d attempts of task %s can be told apart", task.KeptAttempts, t.ID).Hintf("leave out --attempt")
	}
	dir := s.root.Dir(t.key)
	log, err := dir.Logs().OutputOf(t.record, t.Result)
	if err != nil {
		return nil, err
	}
	if taskfs.IsFull(t.unstored) { // a fallback marker has no room for the details
		log.History.WriteError = tasklog.DiskFull
	}
	// A preview does not say which stream its bytes are from.
	if t.Result != nil && query.Stdout && query.Stderr && log.Missing(0, log.End) > 0 && dir.Logs().PreviewsOutput(t.record) {
		log.Restore(t.Result.Output)
	}
	if n > 1 {
		log.Start = start
	}
	if n > 0 && ended {
		log.End = end
	}
	return log, nil
}

var errOvertaken = errors.New("another reader moved the cursor")

// takeNew finds the new output without the lock, and takes it only to move the cursors.
func (s OutputService) takeNew(t *Task, query output.Query) (*Excerpt, error) {
	dir := s.root.Dir(t.key)
	old, err := dir.Cursors()
	if err != nil {
		return nil, err
	}
	start := output.Position{old.Stdout, old.Stderr}
	if wantsAnswer(t, query) {
		start = output.Position{old.Answer, old.Answer}
	}
	query.WholeCharacters = true
	excerpt, err := s.excerpt(t, query, start)
	if err != nil || excerpt.Empty() {
		return excerpt, err
	}
	err = s.onKey(t.key, func(tx *engine.Tx, record *task.Record) error {
		if current, err := dir.Cursors(); err != nil || current != old {
			return errOvertaken // the next try reports the error, if it lasts
		}
		return tx.SetCursors(record, movePast(old, excerpt, query))
	})
	if taskfs.IsReadOnly(err) || taskfs.IsFull(err) {
		s.engine.Warn(fmt.Errorf("--new will return this output again: %w", err))
		excerpt.unsaved = true
		return excerpt, nil
	}
	return excerpt, err
}

func movePast(cursors taskfs.Cursors, excerpt *Excerpt, query output.Query) taskfs.Cursors {
	if excerpt.isAnswer {
		cursors.Answer = excerpt.End()
		return cursors
	}
	if query.Stdout {
		cursors.Stdout = max(cursors.Stdout, excerpt.End())
	}
	if query.Stderr {
		cursors.Stderr = max(cursors.Stderr, excerpt.End())
	}
	return cursors
}

// Patch opens what a task changed in its worktree.
func (s OutputService) Patch(key task.Key) (io.ReadCloser, error) {
	t, err := s.observe(key)
	switch {
	case err != nil:
		return nil, err
	case t.record.Worktree == nil:
		return nil, fault.Refusedf("task %s has no patch: it did not run with --worktree", t.ID)
	case t.Result == nil:
		return nil, engine.ErrStillActive(t.record)
	}
	patch, err := os.Open(s.root.Dir(key).PatchPath())
	if err == nil && t.Result.KeptWorktree != "" {
		s.engine.Warn(fmt.Errorf("this patch may not hold all the work: %s", t.Result.Warning))
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return patch, err
	}
	problem := fault.Refusedf("no patch was captured for task %s", t.ID)
	if t.Result.KeptWorktree != "" {
		return nil, problem.Hintf("its worktree was kept: %s", t.Result.KeptWorktree)
	}
	return nil, problem
}
