package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// session is one caller's view of a root, which the Manager and its services share.
type session struct {
	identity
	engine *engine.Engine
	root   *taskfs.Root
}

func (s *session) resolve(ref string) (task.Key, error) {
	record, err := s.engine.Finder().Resolve(s.options.Owner, ref)
	if err != nil {
		return "", err
	}
	return record.Key(), nil
}

// observe returns a task as it is.
func (s *session) observe(key task.Key) (*Task, error) {
	seen, err := s.engine.Observe(key)
	if err != nil {
		return nil, unknownIfGone(key, err)
	}
	return s.asObserved(seen), nil
}

// observeAgain is observe for a task that was seen before, whose id may be another's by now.
func (s *session) observeAgain(ref taskfs.Ref) (*Task, error) {
	t, err := s.observe(ref.Key)
	if err == nil && t.record.Seq != ref.Seq {
		return nil, unknownIfGone(ref.Key, taskfs.ErrNoTask)
	}
	return t, err
}

// latest is observeAgain for a task that is to be shown. One that cannot be read stays as it was.
func (s *session) latest(t *Task) *Task {
	if fresh, err := s.observeAgain(t.ref()); err == nil {
		return fresh
	}
	return t
}

// checkNotReplaced follows the reading of a task's files, which are found by its id: since it was
// observed, it may have been removed and the id given to another.
func (s *session) checkNotReplaced(ref taskfs.Ref) error {
	record, err := s.root.Load(ref.Key)
	if err == nil && record.Seq != ref.Seq { // after an error there is no other task to have read
		return unknownIfGone(ref.Key, taskfs.ErrNoTask)
	}
	return nil
}

// successor is Finder.Successor for a reader with no lock, to whom the old record may show first.
func (s *session) successor(record *task.Record) (*task.Record, error) {
	if record.RestartedAs != "" {
		s.root.Journal().AwaitPublished()
	}
	return s.engine.Finder().Successor(record)
}

func (s *session) asObserved(seen engine.Observation) *Task {
	t := NewTask(s.root, seen)
	t.Ready = s.engine.Inspector.Ready(seen.Record)
	return t
}

// asRecorded returns a task as its record has it, with no result.
func (s *session) asRecorded(record *task.Record) *Task {
	return NewTask(s.root, engine.Observation{Record: record})
}

// onTask runs a transaction on the task that ref names.
func (s *session) onTask(ref string, decide func(*engine.Tx, *task.Record) error) error {
	err := s.engine.Transact(func(tx *engine.Tx) error {
		record, err := tx.Find.Resolve(s.options.Owner, ref)
		if err != nil {
			return err
		}
		return decide(tx, record)
	})
	if errors.Is(err, taskfs.ErrNoRoot) {
		_, err = s.resolve(ref)
	}
	return err
}

// onKey runs a transaction on a task that has been resolved.
func (s *session) onKey(key task.Key, decide func(*engine.Tx, *task.Record) error) error {
	return unknownIfGone(key, s.engine.TransactOn(key, decide))
}

// unknownIfGone words the error for a task that was removed after it was named.
func unknownIfGone(key task.Key, err error) error {
	if errors.Is(err, taskfs.ErrNoTask) || errors.Is(err, taskfs.ErrNoRoot) {
		_, id := key.Split()
		return fault.Errorf(fault.Unknown, "%w: %s has been removed", taskfs.ErrNoTask, id)
	}
	return err
}

// watch calls look until it is done: at once, then after each change to what it has
// asked the watcher to watch.
func (s *session) watch(ctx context.Context, look func(*taskfs.Watcher) (done bool, err error)) error {
	watcher := s.root.NewWatcher()
	defer watcher.Close()
	checkWaitable := sync.OnceValue(s.refuseCopy)
	for {
		done, err := look(watcher)
		if err != nil {
			return err
		}
		if done {
			s.root.Journal().AwaitPublished()
			return nil
		}
		if err := checkWaitable(); err != nil {
			return err
		}
		sweep, err := watcher.Next(ctx)
		if err != nil {
			return err
		}
		if sweep {
			s.reconcile()
			if err := s.root.TxLock().Stuck(); err != nil {
				s.engine.Warn(fmt.Errorf("no outcome can be stored while the state root is locked: %w", err))
			}
		}
	}
}

// warnIfStranded is for a reader who is about to wait for a task that may never start.
func (s *session) warnIfStranded(t *Task) {
	if t.Status == task.Queued {
		s.engine.Warn(s.engine.Contexts.CheckStranded(s.engine.Finder(), []*task.Record{t.record}, false))
	}
}

// refuseCopy ends a wait on a copy, where nothing will ever change. Another host's tasks do end.
func (s *session) refuseCopy() error {
	err := s.root.Ownership().Check()
	if foreign := taskfs.AsForeign(err); foreign != nil && foreign.Provenance == task.Copy {
		return err
	}
	return nil
}

// acknowledgeSeen stores that a wait has reported the tasks.
func (s *session) acknowledgeSeen(tasks []*Task) {
	mark := func() { s.engine.WarnUnlessReadOnly(s.acknowledge(tasks, task.Seen)) }
	if s.options.Postpone != nil {
		s.options.Postpone(mark)
		return
	}
	mark()
}

// acknowledgeBatch bounds how long one transaction holds the lock.
const acknowledgeBatch = 1000

// acknowledge stores that the caller has learnt how the tasks ended.
func (s *session) acknowledge(tasks []*Task, state task.AckState) error {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return t.record.Ack >= state || t.unstored != nil })
	for batch := range slices.Chunk(tasks, acknowledgeBatch) {
		err := s.engine.Transact(func(tx *engine.Tx) error {
			for _, t := range batch {
				// One that has been removed meanwhile needs no acknowledgement.
				record, err := tx.Load(t.key)
				s.engine.WarnUnlessRemoved(err)
				if err == nil && record.Seq == t.record.Seq {
					record.Ack = max(record.Ack, state)
					tx.Save(record)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
