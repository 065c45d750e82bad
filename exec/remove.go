package exec

import (
	"errors"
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

func (r *Removal) add(ids []string) {
	r.RemovedIDs = append(r.RemovedIDs, ids...)
	r.RemovedCount = len(r.RemovedIDs)
}

// RemoveOptions qualifies a removal.
type RemoveOptions struct {
	DryRun   bool
	Progress func(done, total int) // of choosing among a set, and then of removing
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
	removal, err := m.discard(keys, options, func(_ *task.Record, refusal error) bool {
		refusals = append(refusals, refusal)
		return refusal == nil
	})
	return removal, errors.Join(append(refusals, err)...)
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
	var keys []task.Key
	for i, ref := range refs {
		options.Progress(i, len(refs))
		record, err := m.root.Load(ref.Key)
		m.engine.WarnUnlessRemoved(err)
		if err == nil && chosen(record, nil) && checkRemovable(f, record) == nil {
			keys = append(keys, ref.Key)
		}
	}
	if err := f.Err(); err != nil {
		return &Removal{}, err
	}
	return m.discard(keys, options.RemoveOptions, chosen)
}

// chooser reports whether to remove a task, given why it may not go, if so.
type chooser func(record *task.Record, refusal error) bool

// discard removes each task that choose accepts, or in a dry run lists it.
func (m *Manager) discard(keys []task.Key, options RemoveOptions, choose chooser) (*Removal, error) {
	removal := &Removal{RemovedIDs: []string{}, DryRun: options.DryRun}
	if !options.DryRun {
		return removal, discardInBatches(m.engine, keys, removal, choose, options.Progress)
	}
	f := m.engine.Finder()
	for batch := range slices.Chunk(keys, discardBatch) {
		for _, record := range f.RecordsOf(batch) {
			if choose(record, checkRemovable(f, record)) {
				removal.add([]string{record.ID})
			}
		}
	}
	return removal, f.Err()
}

// discardBatch is how many tasks go in one transaction, if the disk has room to journal that.
const discardBatch = 1000

func discardInBatches(e *engine.Engine, keys []task.Key, removal *Removal, choose chooser, progress func(done, total int)) error {
	root := e.Root()
	if !root.Exists() {
		return nil
	}
	if len(keys) > discardBatch { // each transaction copies what is left in the journal
		e.Warn(root.EmptyJournal())
	}
	for done, size := 0, discardBatch; done < len(keys); {
		progress(done, len(keys))
		batch := keys[done:min(done+size, len(keys))]
		var ids []string
		err := e.Transact(func(tx *engine.Tx) error {
			for _, record := range tx.Find.RecordsOf(batch) {
				if choose(record, checkRemovable(tx.Find, record)) {
					tx.Discard(record)
					ids = append(ids, record.ID)
				}
			}
			return nil
		})
		if taskfs.IsFull(err) && size > 1 {
			size = max(size/4, 1)
			continue
		}
		if err != nil {
			return err
		}
		removal.add(ids)
		done += len(batch)
		e.Warn(root.Sweep())
	}
	if len(keys) == 0 {
		e.WarnUnlessReadOnly(root.Sweep())
	}
	return nil
}

func checkRemovable(f engine.Finder, record *task.Record) error {
	if record.Status.Active() {
		return engine.ErrStillActive(record)
	}
	if record.OnFinishIsDue {
		return fault.Refusedf("the --on-finish command of task %s has yet to start", record.ID).
			Hintf("if it waits for a sandbox that has gone, tasks doctor says so")
	}
	needing := f.Members(taskfs.Needing(record.Key()))
	for _, other := range append(needing, f.Descendants(record.Key())...) {
		if other.Status.Active() {
			return fault.Refusedf("task %s is still needed by task %s, which is %s", record.ID, other.ID, other.Status)
		}
	}
	return f.Err()
}
