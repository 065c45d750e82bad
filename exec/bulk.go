package exec

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"tasks/taskfs/task"
)

// BulkOptions says how a run of many tasks is seen through, and shown.
type BulkOptions struct {
	InOrder  bool // show outcomes in the order of the input, and not as they come
	FailFast bool

	Admitted func([]Admission)
	// Finished is shown each task that ends, but none that an earlier run completed. An error
	// from it stops the run, as an interrupt does.
	Finished func(*Task) error
	Asking   func(*Task) // a task that waits for an approval, every few seconds
	// Progress, if set, is shown the tally as it changes.
	Progress func(*Tally)
}

// BulkIntent is for submitting the tasks of a run that the caller will see through.
func (m *Manager) BulkIntent(failFast bool) Intent {
	intent := Intent{Wait: true}
	if failFast {
		intent.FailFast = task.FailFast{Token: fmt.Sprintf("%016x", rand.Uint64()), By: m.requester()}
	}
	return intent
}

// AwaitAll sees a submission through, for `run --batch --wait`. When interrupt ends, the tasks
// are stopped, less those that were only replayed.
func (m *Manager) AwaitAll(interrupt context.Context, submission *Submission, options BulkOptions) (*Tally, error) {
	if err := m.Waits.checkDeadlock(submission.Tasks(), false); err != nil {
		return nil, err
	}
	run := m.newBulkRun(interrupt, &feeder{ended: true, read: len(submission.Admissions)}, options)
	run.tally.Total = len(submission.Admissions)
	run.enter(submission.Admissions)
	tally, err := run.complete()
	return tally, errors.Join(submission.Refusal, err)
}

// RunFeed is AwaitAll for requests that are admitted as they arrive, a window ahead of those that
// run. If the feed fails, what was admitted is still seen through, and both results come back.
func (m *Manager) RunFeed(interrupt context.Context, feed Feed, options BulkOptions) (*Tally, error) {
	ctx, stopReading := context.WithCancel(context.Background())
	defer stopReading()
	run := m.newBulkRun(interrupt, m.newFeeder(ctx, feed, m.BulkIntent(options.FailFast)), options)
	run.group = feed.Group
	run.tally.Total = feed.Count
	tally, err := run.complete()
	return tally, errors.Join(run.feeder.err, err)
}

// SubmitFeed admits all of a feed, and leaves the tasks to run. It calls full whenever it has
// to wait for room under max_queued.
func (m *Manager) SubmitFeed(ctx context.Context, feed Feed, admitted func([]Admission), full func()) error {
	const retryInterval = 100 * time.Millisecond
	ctx, stopReading := context.WithCancel(ctx)
	defer stopReading()
	f := m.newFeeder(ctx, feed, Intent{})
	for !f.done() {
		if f.blocked() {
			full()
			time.Sleep(retryInterval)
			m.Reconcile()
		} else {
			next, open := <-f.input()
			f.take(next, open)
		}
		admitted(f.admit())
	}
	return f.err
}

// Resumed reports whether another run of the group had made the task, for the same item.
func (a Admission) Resumed() bool { return a.resumed }

// DoneEarlier reports whether such a task had completed, too.
func (a Admission) DoneEarlier() bool { return a.Resumed() && a.Status == task.Completed }
