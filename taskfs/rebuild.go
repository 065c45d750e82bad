package taskfs

import (
	"errors"
	"slices"

	"tasks/taskfs/disk"
	"tasks/taskfs/index"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// indexLost reports whether there are tasks but no index. A rebuild writes the seq counter
// last, so the index is whole if that counter can be read.
func indexLost(r *Root) bool {
	x := index.New(r.path, indexRules)
	return !x.HasCounter(seqCounter) && x.Err() == nil && disk.Exists(r.abs(tasksDir))
}

// invalidateIndex makes indexLost true, and empties the journal, whose entries would
// otherwise be redone on pages of another shape.
func invalidateIndex(r *Root, j *journal.Journal) error {
	if err := disk.Remove(r.abs(index.CounterPath(seqCounter))); err != nil {
		return err
	}
	return j.Checkpoint()
}

// deriveIndex reads every record, and returns the index that they imply. visit sees each
// task directory, with its record or the reason that it has none.
func deriveIndex(r *Root, visit func(key task.Key, record *task.Record, err error, done, total int)) (*index.Index, error) {
	keys, err := r.allKeys()
	if err != nil {
		return nil, err
	}
	x := index.NewBlank(r.path, indexRules)
	var newest int64
	for i, key := range keys {
		record, _, err := r.Dir(key).load()
		switch {
		case err == nil:
			x.Move(index.Entries{}, entriesOf(record).Entries)
			newest = max(newest, record.Seq)
		case !errors.Is(err, ErrNoTask) && !errors.Is(err, ErrDamaged):
			return nil, err
		}
		visit(key, record, err, i+1, len(keys))
	}
	x.SetCount(seqCounter, newest)
	return x, nil
}

// rebuildIndex replaces index/ with what the records imply.
func rebuildIndex(r *Root, j *journal.Journal) error {
	x, err := deriveIndex(r, func(task.Key, *task.Record, error, int, int) {})
	if err != nil {
		return err
	}
	// A Seq also names an environment, so none that is in use may be given out again.
	names, err := disk.ReadNames(r.abs(envDir))
	if err != nil {
		return err
	}
	stops, err := readDeferredStops(r)
	if err != nil && !errors.Is(err, ErrDamaged) { // then nothing starts until it is set aside
		return err
	}
	seq := max(x.Count(seqCounter), stops.lastSeq()) // or a new task could pass for one that was stopped
	for _, name := range names {
		seq = max(seq, number(name))
	}
	staged, err := stages(r)
	if err != nil {
		return err
	}
	for _, s := range staged { // nor any that a batch has reserved
		seq = max(seq, s.name)
	}
	x.SetCount(seqCounter, 0) // leaves it out of the ops: it must be written last
	x.SetCount(indexedCounter, seq)
	x.SetCount(stampCounter, -1)
	entered, left := x.Ops()

	if err := invalidateIndex(r, j); err != nil {
		return err
	}
	if err := disk.Remove(r.abs(index.Dir)); err != nil {
		return err
	}
	if err := r.tree.WriteUnjournaled(slices.Concat(entered, left)); err != nil {
		return err
	}
	if err := disk.SyncAll(r.path); err != nil {
		return err
	}
	return disk.ReplaceDurably(r.abs(index.CounterPath(seqCounter)), index.CounterText(seq))
}
