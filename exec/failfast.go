package exec

import (
	"context"
	"slices"

	"tasks/taskfs/task"
)

// failFast ends a wait that has met a failure. It makes the first task to fail the decisive
// one, stops the others, and waits for them and for those that it spares.
func (s WaitService) failFast(ctx context.Context, waited *Waited, options WaitOptions) error {
	waited.Decisive = firstFailure(waited.Tasks)

	stopping, err := s.engine.Stop(s.failFastOrder(waited.Decisive), stillActive(waited.Tasks))
	if err != nil {
		return err
	}
	targeted := map[task.Key]bool{}
	for _, t := range stopping.Tasks {
		targeted[t.Key] = true
	}
	stopped := slices.DeleteFunc(slices.Clone(waited.Tasks), func(t *Task) bool { return !targeted[t.key] })
	options.FailFast = false
	// These end within their grace, so the timeout applies only to those that are spared.
	if err := s.await(context.WithoutCancel(ctx), &Waited{Tasks: stopped}, WaitOptions{}); err != nil {
		return err
	}
	return s.await(ctx, &Waited{Tasks: waited.Tasks}, options)
}

// firstFailure is the earliest task not to have completed, of which there must be one. A mere
// consequence comes after the others: it may be settled along with its cause.
func firstFailure(tasks []*Task) *Task {
	failures := slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return t.Result == nil || t.Status == task.Completed })
	causes := slices.DeleteFunc(slices.Clone(failures), (*Task).isConsequence)
	if len(causes) == 0 {
		causes = failures
	}
	return slices.MinFunc(causes, func(a, b *Task) int { return a.FinishedAt.Compare(b.FinishedAt) })
}

// isConsequence reports whether a finished task ended as it did because another had not completed.
func (t *Task) isConsequence() bool {
	return t.record.StoppedByFailFast() || t.Result.Error != nil && t.Result.Error.Code == task.CodeDependencyFailed
}
