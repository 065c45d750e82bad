package engine

import (
	"errors"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Finder looks tasks up, within a transaction or without. The index says where to look,
// and Load says what is there.
type Finder struct {
	*taskfs.View
	Load      func(task.Key) (*task.Record, error)
	inspector *Inspector
}

// Finder starts reading the root, with no lock. Take a new one to see later changes.
func (e *Engine) Finder() Finder { return e.Inspector.finder() }

func (i *Inspector) finder() Finder {
	return Finder{View: i.root.View(), Load: i.root.Load, inspector: i}
}

const minPrefixLength = 4

// Resolve finds an owner's task by its id, its name, its place from the end (@, @2), or the
// start of a generated id.
func (f Finder) Resolve(owner, ref string) (*task.Record, error) {
	if strings.TrimSpace(ref) == "" {
		return nil, fault.Invalidf("the task id is blank")
	}
	if record, err := f.Load(task.KeyOf(owner, ref)); !errors.Is(err, taskfs.ErrNoTask) {
		return record, err
	}
	if record, err := f.byName(owner, ref); record != nil || err != nil {
		return record, err
	}
	if n, ok := placeFromEnd(ref); ok {
		return f.nthNewest(owner, ref, n)
	}
	matches, err := f.withPrefix(owner, ref)
	switch {
	case err != nil:
		return nil, err
	case len(matches) == 0:
		return nil, fault.Errorf(fault.Unknown, "unknown task %s", textutil.Quote(ref)).Hintf("tasks ls --all lists your tasks")
	case len(matches) == 1:
		return matches[0], nil
	}
	var ids []string
	for _, match := range matches {
		ids = append(ids, match.ID)
	}
	return nil, fault.Invalidf("%s is ambiguous: it starts %s", textutil.Quote(ref), strings.Join(ids, ", ")).Hintf("give more of the id")
}

// placeFromEnd reads @ as 1 and @N as N.
func placeFromEnd(ref string) (n uint64, ok bool) {
	if ref == task.Last {
		return 1, true
	}
	digits, ok := strings.CutPrefix(ref, task.Last)
	n, err := strconv.ParseUint(digits, 10, 64)
	return n, ok && err == nil && n > 0
}

func (f Finder) nthNewest(owner, given string, n uint64) (*task.Record, error) {
	var count uint64
	for ref := range f.Newest(taskfs.AllOf(task.FileName(owner))) {
		record, err := f.Load(ref.Key)
		if errors.Is(err, taskfs.ErrNoTask) || err == nil && record.Seq != ref.Seq {
			continue
		}
		count++ // an unreadable task keeps its place, or another would be taken for it
		if count == n {
			return record, err
		}
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, fault.Errorf(fault.Unknown, "unknown task %s: you have no tasks", textutil.Quote(given))
	}
	return nil, fault.Errorf(fault.Unknown, "unknown task %s: your oldest is @%d", textutil.Quote(given), count)
}

func (f Finder) withPrefix(owner, prefix string) (matches []*task.Record, err error) {
	if len(prefix) < minPrefixLength || strings.Trim(prefix, "0123456789abcdef") != "" {
		return nil, nil
	}
	keys, err := f.inspector.root.WithPrefix(owner, prefix)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		record, err := f.Load(key)
		if err != nil && !errors.Is(err, taskfs.ErrNoTask) {
			return nil, err
		}
		if err == nil && record.Generated {
			matches = append(matches, record)
		}
	}
	return matches, nil
}

// Records loads the tasks that the index named, less those that are gone or unreadable.
func (f Finder) Records(refs []taskfs.Ref) []*task.Record { return slices.Collect(f.Each(refs)) }

// Each is Records, one at a time.
func (f Finder) Each(refs []taskfs.Ref) iter.Seq[*task.Record] {
	return func(yield func(*task.Record) bool) {
		for _, ref := range refs {
			record, err := f.Load(ref.Key)
			f.inspector.WarnUnlessRemoved(err)
			if err == nil && record.Seq == ref.Seq && !yield(record) {
				return
			}
		}
	}
}

// RecordsOf is Records for keys.
func (f Finder) RecordsOf(keys []task.Key) (records []*task.Record) {
	for _, key := range keys {
		record, err := f.Load(key)
		f.inspector.WarnUnlessRemoved(err)
		if err == nil {
			records = append(records, record)
		}
	}
	return records
}

// Members is Records for all of a set, oldest first.
func (f Finder) Members(set taskfs.Set) []*task.Record {
	return f.Records(slices.Collect(f.Oldest(set)))
}

// RunningOf lists the running tasks of the owners, who are given as file names.
func (f Finder) RunningOf(owners ...string) (refs []taskfs.Ref) {
	for _, run := range f.Running() {
		if owner, _ := run.Key.Split(); slices.Contains(owners, owner) {
			refs = append(refs, run.Ref())
		}
	}
	return refs
}

// ActiveOf lists the queued and running tasks of an owner, given as a file name. It reads
// the sets in the order that tasks move through them, and so misses none.
func (f Finder) ActiveOf(owner string) []taskfs.Ref {
	queued := slices.Collect(f.Oldest(taskfs.WithStatus(owner, task.Queued)))
	return taskfs.InOrder(queued, f.RunningOf(owner))
}

// Children lists a task's children.
func (f Finder) Children(key task.Key) []taskfs.Ref { return f.ChildRefs(f.asParent(key)) }

// DescendantRefs includes finished tasks, whose own children may be active. Parents come first.
func (f Finder) DescendantRefs(key task.Key) []taskfs.Ref { return f.below(f.asParent(key)) }

// Descendants is the records of DescendantRefs.
func (f Finder) Descendants(key task.Key) []*task.Record { return f.Records(f.DescendantRefs(key)) }

// asParent reads a task's Seq only if it may have children. With no age to compare, all of them count.
func (f Finder) asParent(key task.Key) taskfs.Ref {
	if f.Any(taskfs.ChildrenOf(key)) {
		if record, err := f.Load(key); err == nil {
			return taskfs.RefOf(record)
		}
	}
	return taskfs.Ref{Key: key}
}

// below is DescendantRefs from the index alone.
func (f Finder) below(top taskfs.Ref) (all []taskfs.Ref) {
	for generation := []taskfs.Ref{top}; len(generation) > 0; {
		older := len(all)
		for _, parent := range f.Parents(generation) {
			all = append(all, f.ChildRefs(parent)...)
		}
		generation = all[older:]
	}
	return all
}

// Lineage is a task and then its ancestors, for as long as they can be read.
func (f Finder) Lineage(key task.Key) (lineage []*task.Record) {
	childSeq := int64(math.MaxInt64)
	for {
		record, err := f.Load(key)
		if err != nil || record.Seq >= childSeq { // the parent was removed, and its id may be another's
			return lineage
		}
		lineage = append(lineage, record)
		if record.Parent == "" {
			return lineage
		}
		key = record.Sibling(record.Parent)
		childSeq = record.Seq
	}
}

// Successor is the task that has restarted record, or nil if there is none, or it was removed.
func (f Finder) Successor(record *task.Record) (*task.Record, error) {
	if record.RestartedAs == "" {
		return nil, nil
	}
	next, err := f.Load(record.Sibling(record.RestartedAs))
	if errors.Is(err, taskfs.ErrNoTask) || err == nil && !record.SucceededBy(next) {
		return nil, nil
	}
	return next, err
}

// Predecessor is the task that record resumed, or nil if there is none, or it cannot be read.
func (f Finder) Predecessor(record *task.Record) *task.Record {
	previous, _ := f.loadPredecessor(record) // it is nil after an error
	return previous
}

// loadPredecessor returns nil if record resumed no task, or that was removed.
func (f Finder) loadPredecessor(record *task.Record) (*task.Record, error) {
	if record.ResumedFrom == "" {
		return nil, nil
	}
	previous, err := f.Load(record.Sibling(record.ResumedFrom))
	if errors.Is(err, taskfs.ErrNoTask) || err == nil && previous.Seq > record.Seq { // a later task may have taken its id
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return previous, nil
}
