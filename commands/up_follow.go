package commands

import (
	"context"
	"sync"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/task"
)

// awaitAndFollow follows from the start, since output is most wanted from a task that is slow to come up.
func (o *upOptions) awaitAndFollow(ctx context.Context, m *exec.Manager, submission *exec.Submission) (failed *exec.Task, err error) {
	following, stop := context.WithCancel(ctx)
	defer stop()
	followers := o.followers(submission)
	defer o.yieldLine()
	var followErr error
	var follower sync.WaitGroup
	follower.Go(func() { followErr = m.Output.FollowAll(following, followers) })
	failed, err = o.await(ctx, m, submission)
	if failed == nil && err == nil {
		follower.Wait()
		return nil, followErr
	}
	stop()
	follower.Wait()
	return failed, err
}

func (o *upOptions) followers(submission *exec.Submission) (followers []exec.Follower) {
	prefixed := render.Prefixes(o.out, o.screen(), submission.Tasks(), true)
	for i, a := range submission.Admissions {
		query := output.NewQuery()
		query.Follows = true
		if a.Admission == exec.Replayed {
			query.Tail = lastLines
		}
		printer := newExcerptPrinter(o.printer, prefixed[i], o.fitQuery(query))
		printer.endsLine = true
		follower := printer.follower(a.Task)
		follower.Visit = func(e *exec.Excerpt) error {
			o.printing.Lock()
			defer o.printing.Unlock()
			return printer.print(e)
		}
		follower.Looked = o.noteEndings(a.Task)
		follower.Restarted = func(next *exec.Task) {
			o.printing.Lock()
			defer o.printing.Unlock()
			printer.restart(next)
		}
		o.lines = prefixed[i]
		follower.OfSet = true
		followers = append(followers, follower)
	}
	return followers
}

// noteEndings returns what tells of each attempt that ends from now on, and of a task that has
// come up and then ended badly with nothing in its place.
func (o *upOptions) noteEndings(first *exec.Task) func(*exec.Task) {
	var noted time.Time
	if first.LastAttempt != nil {
		noted = first.LastAttempt.EndedAt
	}
	return func(t *exec.Task) {
		if last := t.LastAttempt; last != nil && last.EndedAt.After(noted) {
			noted = last.EndedAt
			o.noteAside(render.AttemptEnded(t))
		}
		if t.Result != nil && t.RestartedAs == "" && t.Status != task.Completed && o.hasComeUp(t) {
			o.noteAside(t.Name + " is down: task " + t.ID + " " + render.Outcome(t))
		}
	}
}

func (o *upOptions) hasComeUp(t *exec.Task) bool {
	o.printing.Lock()
	defer o.printing.Unlock()
	return o.cameUp[t.Name]
}

// noteAside gives a note a line of its own, even in the middle of a task's progress bar.
func (o *upOptions) noteAside(text string) {
	o.printing.Lock()
	defer o.printing.Unlock()
	o.yieldLine()
	o.note("%s", text)
}

func (o *upOptions) yieldLine() {
	if o.lines != nil && o.lines.YieldLine() == nil {
		_ = o.out.Flush() // the buffer keeps an error for exit to report
	}
}
