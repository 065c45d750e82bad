package exec

import (
	"context"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/task"
)

// idle reports whether the task will do nothing more by itself.
func (t *Task) idle() bool { return t.Result != nil || t.record.Attention() != "" }

// UntilIdle waits until each task, or any one, has finished, needs an answer or has ended its
// turn. It acknowledges the outcomes of those that have finished.
func (s WaitService) UntilIdle(ctx context.Context, tasks []*Task, anyWillDo bool) (*Waited, error) {
	if err := s.checkDeadlock(tasks, anyWillDo); err != nil {
		return nil, err
	}
	defer s.Pin(tasks...)()
	tasks = append([]*Task{}, tasks...)
	err := s.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		if err := s.rereadChanged(w, tasks); err != nil {
			return false, err
		}
		if first := slices.IndexFunc(tasks, (*Task).idle); anyWillDo && first >= 0 {
			tasks = tasks[first : first+1]
		}
		if !slices.ContainsFunc(tasks, func(t *Task) bool { return !t.idle() }) {
			return true, nil
		}
		watchActivity(w, tasks)
		return false, s.recheckDeadlock(w, tasks, anyWillDo)
	})
	if err != nil {
		return nil, err
	}
	waited := &Waited{Tasks: tasks}
	finished := slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return t.Result == nil })
	if i := slices.IndexFunc(finished, func(t *Task) bool { return t.Status != task.Completed }); i >= 0 {
		waited.Decisive = finished[i]
	}
	s.acknowledgeSeen(finished)
	return waited, nil
}

// rereadChanged rereads the tasks that may have changed.
func (s WaitService) rereadChanged(w *taskfs.Watcher, tasks []*Task) error {
	for i, t := range tasks {
		if !w.MayHaveChanged(t.key) {
			continue
		}
		if err := s.reread(w, tasks, i); err != nil {
			return err
		}
	}
	return nil
}

func watchActivity(w *taskfs.Watcher, tasks []*Task) {
	for _, t := range tasks {
		switch {
		case t.Result != nil || !w.MayHaveChanged(t.key):
		case t.Agent != "":
			w.Activity(t.key)
		default:
			w.Outcome(t.key)
		}
	}
}
