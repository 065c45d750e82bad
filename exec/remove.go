package exec

import (
	"errors"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Removal is the JSON of rm and prune.
type Removal struct {
	RemovedIDs   []string `json:"removed_ids"`
	RemovedCount int      `json:"removed_count"`
	DryRun       bool     `json:"dry_run"`
}

func newRemoval(ids []string, dryRun bool) *Removal {
	return &Removal{RemovedIDs: append([]string{}, ids...), RemovedCount: len(ids), DryRun: dryRun}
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
	ids, err := m.engine.Remove(engine.Unread(keys), options.DryRun, func(_ *task.Record, refusal error) bool {
		refusals = append(refusals, refusal)
		return refusal == nil
	})
	return newRemoval(ids, options.DryRun), errors.Join(append(refusals, err)...)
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
			if t.Err == nil && chosen(t.Record, nil) && f.CheckRemovable(t.Record) == nil && !yield(t) {
				return
			}
		}
	}
	ids, err := m.engine.Remove(likely, options.DryRun, chosen)
	return newRemoval(ids, options.DryRun), err
}
