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

// Remove deletes the named tasks. If some may not go, the others still do, and both the
// Removal and the errors come back.
func (m *Manager) Remove(refs []string) (*Removal, error) {
	var keys []task.Key
	var refusals []error
	for _, ref := range refs {
		if key, err := m.resolve(ref); err != nil {
			refusals = append(refusals, err)
		} else if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	removal := &Removal{RemovedIDs: []string{}}
	err := m.discard(keys, removal, func(_ *task.Record, refusal error) bool {
		refusals = append(refusals, refusal)
		return refusal == nil
	}, func(int, int) {})
	return removal, errors.Join(append(refusals, err)...)
}

// PruneOptions chooses the finished tasks to remove.
type PruneOptions struct {
	OlderThan units.Duration // since they finished
	Statuses  []task.Status
	AllOwners bool
	DryRun    bool
	Progress  func(done, total int)
}

// Prune removes old tasks, less those that an active task still needs.
func (m *Manager) Prune(options PruneOptions) (*Removal, error) {
	f := m.engine.Finder()
	owners := m.ownerNames(f, options.AllOwners)
	cutoff := time.Now().Add(-time.Duration(options.OlderThan))
	match := &matcher{Selector: Selector{Statuses: options.Statuses}}
	chosen := func(record *task.Record, refusal error) bool {
		return refusal == nil && (options.OlderThan == 0 || !record.FinishedAt.After(cutoff)) && match.matches(record)
	}
	removal := &Removal{RemovedIDs: []string{}, DryRun: options.DryRun}
	refs := match.candidates(f, owners...)
	var keys []task.Key
	for i, ref := range refs {
		options.Progress(i, len(refs))
		record, err := m.root.Load(ref.Key)
		m.engine.WarnUnlessRemoved(err)
		if err != nil || !chosen(record, nil) || checkRemovable(f, record) != nil {
			continue
		}
		keys = append(keys, ref.Key)
		if options.DryRun {
			removal.add([]string{record.ID})
		}
	}
	if options.DryRun || f.Err() != nil || !m.root.Exists() {
		return removal, f.Err()
	}
	return removal, m.discard(keys, removal, chosen, options.Progress)
}

// discardBatch is how many tasks go in one transaction, if the disk has room to journal that.
const discardBatch = 1000

// discard removes each task that choose accepts, given why it may not go, if so.
func (m *Manager) discard(keys []task.Key, removal *Removal, choose func(*task.Record, error) bool, progress func(done, total int)) error {
	if !m.root.Exists() {
		return nil
	}
	for done, size := 0, discardBatch; done < len(keys); {
		progress(done, len(keys))
		batch := keys[done:min(done+size, len(keys))]
		var ids []string
		_ = m.root.Flush() // it only shortens the removal's own checkpoint, which reports any error
		err := m.engine.Transact(func(tx *engine.Tx) error {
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
		m.engine.Warn(m.root.Sweep())
	}
	if len(keys) == 0 {
		m.engine.WarnUnlessReadOnly(m.root.Sweep())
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
