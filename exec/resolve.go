package exec

import (
	"errors"
	"slices"
	"strings"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// loader reads a record, within a transaction or without.
type loader func(task.Key) (*task.Record, error)

const minPrefixLength = 4

// Resolve finds the owner's task that ref names.
func (m *Manager) Resolve(ref string) (task.Key, error) {
	record, err := m.resolve(m.root.View(), m.root.Load, ref)
	if err != nil {
		return "", err
	}
	return record.Key(), nil
}

// resolve tries ref as an id, as a name, and as the start of a generated id.
func (m *Manager) resolve(view *taskfs.View, load loader, ref string) (*task.Record, error) {
	if strings.TrimSpace(ref) == "" {
		return nil, fault.Invalidf("the task id is blank")
	}
	if record, err := load(m.key(ref)); !errors.Is(err, taskfs.ErrNoTask) {
		return record, err
	}
	if record, err := m.newestNamed(view, load, ref); record != nil || err != nil {
		return record, err
	}
	matches, err := m.withPrefix(load, ref)
	switch {
	case err != nil:
		return nil, err
	case len(matches) == 0:
		return nil, errUnknown(ref)
	case len(matches) == 1:
		return matches[0], nil
	}
	var ids []string
	for _, match := range matches {
		ids = append(ids, match.ID)
	}
	return nil, fault.Invalidf("%s is ambiguous: it starts %s", textutil.Quote(ref), strings.Join(ids, ", ")).Hintf("give more of the id")
}

func errUnknown(ref string) error {
	return fault.Errorf(fault.Unknown, "unknown task %s", textutil.Quote(ref)).Hintf("tasks ls --all lists your tasks")
}

func (m *Manager) newestNamed(view *taskfs.View, load loader, name string) (*task.Record, error) {
	for ref := range view.Newest(taskfs.Named(m.ownerName(), name)) {
		record, err := load(ref.Key)
		if errors.Is(err, taskfs.ErrNoTask) || err == nil && record.Name != name {
			continue
		}
		return record, err
	}
	return nil, view.Err()
}

func (m *Manager) withPrefix(load loader, prefix string) (matches []*task.Record, err error) {
	if len(prefix) < minPrefixLength || strings.Trim(prefix, "0123456789abcdef") != "" {
		return nil, nil
	}
	keys, err := m.root.WithPrefix(m.Owner(), prefix)
	for _, key := range keys {
		if record, err := load(key); err == nil && record.Generated {
			matches = append(matches, record)
		} else if err != nil && !errors.Is(err, taskfs.ErrNoTask) {
			return nil, err
		}
	}
	return matches, err
}

// isUnreadable reports whether a record is missing or damaged, which trying again
// will not mend.
func isUnreadable(err error) bool {
	return errors.Is(err, taskfs.ErrNoTask) || errors.Is(err, taskfs.ErrDamaged)
}

// warnOfUnreadable lets a list survive a bad entry. A missing one was just removed.
func (m *Manager) warnOfUnreadable(err error) {
	if !errors.Is(err, taskfs.ErrNoTask) {
		m.warn(err)
	}
}

func (m *Manager) loadAll(load loader, refs []taskfs.Ref) (records []*task.Record) {
	for _, ref := range refs {
		if record, err := load(ref.Key); err != nil {
			m.warnOfUnreadable(err)
		} else if record.Seq == ref.Seq {
			records = append(records, record)
		}
	}
	return records
}

// runningOf lists the running tasks of the owners, who are given as file names.
func runningOf(view *taskfs.View, owners ...string) (refs []taskfs.Ref) {
	for _, run := range view.Running() {
		if owner, _ := run.Key.Split(); slices.Contains(owners, owner) {
			refs = append(refs, taskfs.Ref{Seq: run.Seq, Key: run.Key})
		}
	}
	return refs
}

// activeOf reads the sets in the order that tasks move through them, and so misses none.
func activeOf(view *taskfs.View, owner string) []taskfs.Ref {
	return taskfs.InOrder(slices.Collect(view.Oldest(taskfs.WithStatus(owner, task.Queued))), runningOf(view, owner))
}

// onTask runs a transaction on the task that ref names.
func (m *Manager) onTask(ref string, decide func(*change, *task.Record) error) error {
	err := m.transact(func(c *change) error {
		record, err := m.resolve(&c.View, c.Load, ref)
		if err != nil {
			return err
		}
		return decide(c, record)
	})
	if errors.Is(err, taskfs.ErrNoRoot) {
		_, err = m.Resolve(ref)
	}
	return err
}

// onKey runs a transaction on a task that has been resolved.
func (m *Manager) onKey(key task.Key, decide func(*change, *task.Record) error) error {
	return unknownIfGone(key, m.transact(func(c *change) error {
		record, err := c.Load(key)
		if err != nil {
			return err
		}
		return decide(c, record)
	}))
}

// unknownIfGone words the error for a task that was removed after it was named.
func unknownIfGone(key task.Key, err error) error {
	if errors.Is(err, taskfs.ErrNoTask) || errors.Is(err, taskfs.ErrNoRoot) {
		_, id := key.Split()
		return fault.Errorf(fault.Unknown, "%w: %s has been removed", taskfs.ErrNoTask, id)
	}
	return err
}
