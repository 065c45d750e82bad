package exec

import (
	"context"

	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Follow passes on a task's output as it comes, and a last, Final excerpt when the task
// has finished. The query's bounds choose where it starts; MaxBytes also sizes each page.
func (s OutputService) Follow(ctx context.Context, key task.Key, query output.Query, visit func(*Excerpt) error) error {
	return s.follow(ctx, []*follower{{key, query, visit}})
}

// FollowAll is Follow for several tasks at once. It tells visit which one an excerpt is from.
func (s OutputService) FollowAll(ctx context.Context, tasks []*Task, query output.Query, visit func(int, *Excerpt) error) error {
	followers := make([]*follower, len(tasks))
	for i, t := range tasks {
		followers[i] = &follower{t.key, query, func(e *Excerpt) error { return visit(i, e) }}
	}
	return s.follow(ctx, followers)
}

// follower is a reader's place in one task's output.
type follower struct {
	key   task.Key
	query output.Query
	visit func(*Excerpt) error
}

func (s OutputService) follow(ctx context.Context, followers []*follower) error {
	return s.watch(ctx, func(w *taskfs.Watcher) (bool, error) {
		var unfinished []*follower
		for _, f := range followers {
			if w.MayHaveChanged(f.key) {
				if finished, err := s.advance(ctx, f); err != nil {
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
func (s OutputService) advance(ctx context.Context, f *follower) (finished bool, err error) {
	query := &f.query
	query.WholeCharacters = true
	for more := true; more && ctx.Err() == nil; {
		excerpt, err := s.Read(f.key, *query)
		if err != nil {
			return false, err
		}
		more = excerpt.Cut() && query.Tail == units.Unset && query.Paging()
		if more && excerpt.Final() { // it is not over for the reader until the last page
			early := *excerpt.task
			early.Result = nil
			excerpt.task = &early
		}
		if !excerpt.Empty() || excerpt.Final() {
			if err := f.visit(excerpt); err != nil || excerpt.Final() {
				return true, err
			}
		}
		query.Since = excerpt.End()
		query.Tail = units.Unset
		query.New = query.New && !excerpt.unsaved
	}
	return false, nil
}
