package exec

import (
	"cmp"
	"slices"
	"time"

	"tasks/taskfs/task"
)

// MaxFailures is how many failures a Tally keeps.
const MaxFailures = 10

// Tally is how a run of many tasks stands. Its size does not depend on theirs.
type Tally struct {
	Began time.Time
	// Total is a lower bound while Open.
	Total int
	Open  bool // more input may come

	Earlier   int // completed by an earlier run of the group
	Completed int
	Failed    int
	Cancelled int
	Running   int
	Unknown   int // admitted, but removed, or an error ended the run before it had their outcomes

	// NeedsRestart means that a failure has an id of the user's choosing, so that running the
	// same input again would only replay it.
	NeedsRestart bool

	Interrupted bool
	inputLeft   bool // the input was given up, perhaps with more than Total in it

	failures []placed // the first few, less the tasks that the run stopped itself
	first    placed   // in the input, of those that did not complete
	cause    *Task    // of a fail-fast stop

	removed removal // the first in the input
}

// placed is a task and its place in the input.
type placed struct {
	*Task
	position int
}

func byPosition(a, b placed) int { return cmp.Compare(a.position, b.position) }

// Done counts the items that have an outcome.
func (t *Tally) Done() int { return t.Earlier + t.Completed + t.Failed + t.Cancelled }

// NotStarted counts the items that were never admitted.
func (t *Tally) NotStarted() int { return t.Total - t.Done() - t.Unknown }

// AllCompleted reports whether no work is left, in the input or for another try.
func (t *Tally) AllCompleted() bool { return !t.inputLeft && t.Completed+t.Earlier == t.Total }

// Failures lists, in the order of the input, the first tasks that did not complete.
func (t *Tally) Failures() []*Task {
	tasks := make([]*Task, len(t.failures))
	for i, failure := range t.failures {
		tasks[i] = failure.Task
	}
	return tasks
}

// ExitCode is that of the first task in the input that did not complete, or of the one that
// made the run fail fast.
func (t *Tally) ExitCode() int {
	decisive := cmp.Or(t.cause, t.first.Task)
	if decisive == nil {
		return 0
	}
	return decisive.Result.WaitCode()
}

// Removal is the error of the first item whose task was removed before its outcome was read, or nil.
func (t *Tally) Removal() error { return t.removed.err }

func (t *Tally) countRemoved(gone removal) {
	t.Unknown++
	if t.removed.err == nil || gone.position < t.removed.position {
		t.removed = gone
	}
}

// count enters a finished task. One that the run has stopped is no failure of its own.
func (t *Tally) count(p placed, stoppedByRun bool) {
	switch p.Status {
	case task.Completed:
		t.Completed++
		return
	case task.Failed:
		t.Failed++
	default:
		t.Cancelled++
	}
	t.NeedsRestart = t.NeedsRestart || !p.record.Generated
	if t.first.Task == nil || p.position < t.first.position {
		t.first = p
	}
	if !stoppedByRun {
		t.failures = append(t.failures, p)
		slices.SortFunc(t.failures, byPosition)
		t.failures = t.failures[:min(len(t.failures), MaxFailures)]
	}
}
