package exec

import (
	"errors"
	"iter"
	"slices"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Removal is the JSON of rm and prune.
type Removal struct {
	RemovedIDs   []string `json:"removed_ids"`
	RemovedCount int      `json:"removed_count"`
	DryRun       bool     `json:"dry_run"`
}

func (r *Removal) add(ids ...string) {
	r.RemovedIDs = append(r.RemovedIDs, ids...)
	r.RemovedCount = len(r.RemovedIDs)
}

// RemoveOptions qualifies a removal.
type RemoveOptions struct {
	DryRun   bool
	Progress func(done, total int) // through a set
}

// Remove deletes the selected tasks. If some that are named may not go, the others still do,
// and both the Removal and the errors come back.
func (m *Manager) Remove(selection Selection, options RemoveOptions) (*Removal, error) {
	if err := selection.Check(); err != nil {
		return &Removal{}, err
	}
	if selection.IsSet() {
		return m.Prune(PruneOptions{RemoveOptions: options, Selector: selection.Selector})
	}
	keys, refusals := m.resolveEach(selection.Refs)
	removal, err := discard(m.engine, unread(keys), options.DryRun, func(_ *task.Record, refusal error) bool {
		refusals = append(refusals, refusal)
		return refusal == nil
	})
	return removal, errors.Join(append(refusals, err)...)
}

// unread yields tasks without their records.
func unread(keys []task.Key) iter.Seq[taskfs.Reading] {
	return func(yield func(taskfs.Reading) bool) {
		for _, key := range keys {
			if !yield(taskfs.Reading{Ref: taskfs.Ref{Key: key}}) {
				return
			}
		}
	}
}

// PruneOptions chooses the finished tasks to remove.
type PruneOptions struct {
	RemoveOptions
	Selector
	OlderThan units.Duration // since they finished
	AllOwners bool
}

// Prune removes the finished tasks of a set, less those that an active task still needs.
func (m *Manager) Prune(options PruneOptions) (*Removal, error) {
	match, err := m.prepare(options.Selector)
	if err != nil {
		return &Removal{}, err
	}
	match.narrow(func(status task.Status) bool { return !status.Active() })
	f := m.engine.Finder()
	lineage := m.lineage(f)
	cutoff := time.Now().Add(-time.Duration(options.OlderThan))
	chosen := func(record *task.Record, refusal error) bool {
		oldEnough := options.OlderThan == 0 || !record.FinishedAt.After(cutoff)
		return refusal == nil && oldEnough && match.matches(record) && !lineage[record.Key()]
	}
	refs := match.candidates(f, m.ownerNames(f, options.AllOwners)...)
	if err := f.Err(); err != nil {
		return &Removal{}, err
	}
	likely := func(yield func(taskfs.Reading) bool) {
		done := 0
		for t := range m.root.ReadAhead(refs) {
			options.Progress(done, len(refs))
			done++
			m.engine.WarnUnlessRemoved(t.Err)
			if t.Err == nil && chosen(t.Record, nil) && checkRemovable(f, t.Record) == nil && !yield(t) {
				return
			}
		}
	}
	return discard(m.engine, likely, options.DryRun, chosen)
}

func checkRemovable(f engine.Finder, record *task.Record) error {
	if record.Status.Active() {
		return engine.ErrStillActive(record)
	}
	if record.OnFinishIsDue {
		return fault.Refusedf("the --on-finish command of task %s has yet to start", record.ID).
			Hintf("if it waits for a sandbox that has gone, tasks doctor says so")
	}
	if owner, _ := record.Key().Split(); f.Active(owner) == 0 { // only a task of the same owner can need it
		return f.Err()
	}
	needing := slices.Collect(f.Oldest(taskfs.Needing(record.Key())))
	for other := range f.Each(append(needing, f.DescendantRefs(record.Key())...)) {
		if other.Status.Active() {
			return errStillNeeded(record, other)
		}
	}
	keeper, err := f.KeeperOfStep(record)
	if keeper != nil {
		return errStillNeeded(record, keeper)
	}
	return errors.Join(err, f.Err())
}

func errStillNeeded(record, by *task.Record) error {
	return fault.Refusedf("task %s is still needed by task %s, which is %s", record.ID, by.ID, by.Status)
}
