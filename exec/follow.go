package exec

import (
	"context"
	"errors"
	"fmt"

	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/units"
)

// Follow passes on a task's output as it comes, and a last, Final excerpt when the task
// has finished. The query's bounds choose where it starts; MaxBytes also sizes each page.
func (s OutputService) Follow(ctx context.Context, t *Task, query output.Query, visit func(*Excerpt) error) error {
	return s.FollowAll(ctx, []Follower{{Task: t, Query: query, Visit: visit}})
}

// Follower is a reader's place in one task's output.
type Follower struct {
	Task  *Task
	Query output.Query
	Visit func(*Excerpt) error
	// Restarted, if set, makes the follower go on with the task that restarts this one. It is
	// called between the Final excerpt of one and the first of the other.
	Restarted func(next *Task)
	// Looked, if set, is shown the task after each reading, even one that found no output.
	Looked func(*Task)
	// OfSet is for a task that was not named. Its removal is an end like any other. And it is read
	// only once if the caller is inside it, since that would be following its own output for ever.
	OfSet bool

	ended *Task // the last that it read to the end, while it is at no other
}

// FollowAll is Follow for several tasks at once. Until all have ended, one that follows restarts
// also takes up a task that comes back under its name.
func (s OutputService) FollowAll(ctx context.Context, followers []Follower) error {
	followers, err := s.readLineageOnce(followers)
	if err != nil {
		return err
	}
	several := len(followers) > 1
	var resting []Follower // at the end of a task whose name may come back
	return s.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		var ended []Follower
		followers, ended, err = s.attendAll(ctx, w, followers)
		if several {
			resting = append(resting, ended...)
		}
		if err == nil && (w.Sweeping() || len(followers) == 0) {
			var back []Follower
			back, resting, err = s.resume(resting)
			followers = append(followers, back...)
			for _, f := range back {
				w.Activity(f.Task.key) // a new watch counts as a change
			}
		}
		return len(followers) == 0, err
	})
}

// attendAll returns the followers that go on, and those that have ended but follow a name.
func (s OutputService) attendAll(ctx context.Context, w *taskfs.Watcher, followers []Follower) (going, ended []Follower, err error) {
	for _, f := range followers {
		finished, err := s.attend(ctx, w, &f)
		switch {
		case err != nil:
			return nil, nil, err
		case !finished:
			going = append(going, f)
		case f.ended != nil && f.Restarted != nil:
			ended = append(ended, f)
		}
	}
	return going, ended, nil
}

// resume moves each follower whose name has come back to the next task of that name.
func (s OutputService) resume(followers []Follower) (back, resting []Follower, err error) {
	find := s.engine.Finder()
	for _, f := range followers {
		next, err := find.NextOfName(f.ended.record)
		switch {
		case err != nil:
			return nil, nil, err
		case next == nil:
			resting = append(resting, f)
		default:
			f.move(s.asRecorded(next))
			back = append(back, f)
		}
	}
	return back, resting, nil
}

// readLineageOnce serves the members of a set that the caller is inside, and returns the others.
func (s OutputService) readLineageOnce(followers []Follower) (others []Follower, err error) {
	lineage := s.lineage(s.engine.Finder())
	for _, f := range followers {
		if !f.OfSet || !lineage[f.Task.key] {
			others = append(others, f)
			continue
		}
		f.Query.Follows = false
		excerpt, err := s.readAgain(f.Task.ref(), f.Query)
		if err == nil {
			err = f.Visit(excerpt)
		}
		if err != nil && !errors.Is(err, taskfs.ErrNoTask) {
			return nil, err
		}
	}
	return others, nil
}

// attend brings a follower up to date, and watches the task that it is then at.
func (s OutputService) attend(ctx context.Context, w *taskfs.Watcher, f *Follower) (finished bool, err error) {
	if !w.MayHaveChanged(f.Task.key) {
		return false, nil
	}
	for {
		ended, err := s.advance(ctx, f)
		if f.OfSet && errors.Is(err, taskfs.ErrNoTask) {
			w.Forget(f.Task.key)
			return true, nil
		}
		if err != nil {
			return false, err
		}
		if ended == nil {
			w.Activity(f.Task.key)
			return false, nil
		}
		w.Forget(f.Task.key)
		f.ended = ended
		if f.Restarted == nil {
			return true, nil
		}
		next, err := s.RestartOf(ended)
		if next == nil {
			return true, err
		}
		f.move(next)
	}
}

// advance passes on all the output that there is so far. It returns the task if that was the end.
func (s OutputService) advance(ctx context.Context, f *Follower) (ended *Task, err error) {
	query := &f.Query
	query.WholeCharacters = true
	query.Follows = true
	for more := true; more && ctx.Err() == nil; {
		excerpt, err := s.readAgain(f.Task.ref(), *query)
		if err != nil {
			return nil, err
		}
		more = excerpt.Cut() && query.Tail == units.Unset && query.Paging()
		if more && excerpt.Final() { // it is not over for the reader until the last page
			early := *excerpt.task
			early.Result = nil
			excerpt.task = &early
		}
		if !excerpt.Empty() || excerpt.Final() {
			if err := f.Visit(excerpt); err != nil {
				return nil, err
			}
		}
		if f.Looked != nil {
			f.Looked(excerpt.task)
		}
		if excerpt.Final() {
			return excerpt.task, nil
		}
		if !f.OfSet { // a set may have thousands
			s.warnIfStranded(excerpt.task)
		}
		query.Since = excerpt.End()
		query.Tail = units.Unset
		query.New = query.New && !excerpt.unsaved
	}
	return nil, nil
}

// RestartOf returns the task to go on with after one that has ended, or nil.
func (s OutputService) RestartOf(ended *Task) (*Task, error) {
	if ended.RestartedAs == "" {
		return nil, nil
	}
	next, err := s.successor(ended.record)
	if err == nil && (next == nil || next.Name != ended.Name) { // a follower stays with the name
		s.engine.Warn(fmt.Errorf("task %s, which restarted %s, was removed before it could be followed", ended.RestartedAs, ended.ID))
		next, err = s.engine.Finder().NextOfName(ended.record)
	}
	if next == nil {
		return nil, err
	}
	return s.asRecorded(next), nil
}

// move puts a follower at the start of another task.
func (f *Follower) move(next *Task) {
	f.ended = nil
	f.Task = next
	f.Query.Since = 0
	f.Query.Tail = units.Unset
	f.Restarted(next)
}
