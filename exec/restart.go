package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tasks/exec/engine"
	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// RestartOptions says which tasks to run again.
type RestartOptions struct {
	Selection
	Failed bool // of the set, only those that failed and have not been restarted
	Force  bool // stop those that are running, as a service is in any case
	DryRun bool
	ID     string // for the new task, if there is one only
}

// Restart runs tasks afresh, with their flags, in one transaction. Their parents, start times and
// bindings were of their moment, and are not kept; nor are dependencies, except on each other.
// The new tasks are bound as the environment says, like any other.
// If some tasks are refused, the others are still restarted: see Submission.Refusal.
func (m *Manager) Restart(options RestartOptions, intent Intent) (*Submission, error) {
	bindPID, err := request.DefaultBindPID()
	if err != nil {
		return nil, err
	}
	if options.Failed {
		options.Statuses = []task.Status{task.Failed}
	}
	tasks, refusal := m.Select.eachKnown(options.Selection)
	if options.IsSet() {
		tasks = latestRuns(tasks)
	}
	var restarts []engine.Restart
	for _, t := range tasks {
		if options.IsSet() && !options.takes(t) {
			continue
		}
		r, err := m.restartRequest(t.record)
		if err != nil {
			refusal = errors.Join(refusal, err)
			continue
		}
		r.ID = options.ID
		r.BindPID = bindPID
		restarts = append(restarts, engine.Restart{Old: t.record, Request: r})
	}
	order := engine.RestartOrder{Stop: m.replacementOrder(), ServicesOnly: !options.Force, OfSet: options.IsSet(), Once: options.Failed, DryRun: options.DryRun}
	made, err := m.engine.Restart(m.caller(), restarts, order, intent)
	if err != nil {
		return nil, err
	}
	submission := m.submissionOf(made)
	submission.Refusal = errors.Join(refusal, submission.Refusal)
	if len(submission.Admissions) == 0 && submission.Refusal != nil {
		return nil, submission.Refusal
	}
	return submission, nil
}

// takes reports whether a member of a set is to be restarted.
func (o RestartOptions) takes(t *Task) bool {
	if o.Failed && t.RestartedAs != "" {
		return false
	}
	return !t.Status.Active() || (o.Force || t.record.IsService()) && t.Status == task.Running
}

func (s *session) restartRequest(record *task.Record) (*request.Request, error) {
	r, err := s.copyRequest(record)
	if err != nil {
		return nil, err
	}
	// Such a command continues a conversation, so running it again is another resume.
	if record.ResumedFrom != "" && record.Agent.HasProfile() {
		r.Previous = cmp.Or(s.engine.Finder().Predecessor(record), record)
	}
	r.InWorktree = record.Worktree != nil && r.Previous == nil // a chain keeps its pinned commit
	return r, nil
}

// copyRequest asks for what a task was given: its spec and its input.
func (s *session) copyRequest(record *task.Record) (*request.Request, error) {
	input, err := s.engine.StoredInput(record)
	if err != nil {
		return nil, err
	}
	return &request.Request{Spec: record.Spec, Input: input}, nil
}

// AwaitStopped waits until the tasks that a restart has stopped are gone. With a free slot,
// their successors are then running.
func (s WaitService) AwaitStopped(ctx context.Context, submission *Submission) error {
	lineage := s.lineage(s.engine.Finder())
	if slices.ContainsFunc(submission.stopped, func(r *task.Record) bool { return lineage[r.Key()] }) {
		return nil // the caller would wait for its own end
	}
	for _, record := range submission.stopped {
		unstored, err := s.awaitStop(ctx, taskfs.RefOf(record), false)
		if err != nil {
			return err
		}
		s.engine.Warn(unstored)
	}
	return nil
}
