package taskfs

import (
	"errors"
	"slices"
	"strconv"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// indexLost reports whether there are tasks but no index. The seq counter is written
// last, so one that can be read vouches for the rest.
func (r *Root) indexLost() bool {
	x := newIndex(r)
	return !x.counter(seqCounter).stored && x.err == nil && disk.Exists(r.abs(tasksDir))
}

// survey reads every record, and derives the index that goes with them. visit sees
// each task directory, with its record or the reason that it has none.
func (r *Root) survey(visit func(key task.Key, record *task.Record, err error, done, total int)) (*index, error) {
	keys, err := r.allKeys()
	if err != nil {
		return nil, err
	}
	x := newIndex(r)
	x.blank = true
	newest := x.counter(seqCounter)
	for i, key := range keys {
		record, _, err := r.load(key)
		switch {
		case err == nil:
			x.move(entries{}, entriesOf(record))
			newest.value = max(newest.value, record.Seq)
		case !errors.Is(err, ErrNoTask) && !errors.Is(err, ErrDamaged):
			return nil, err
		}
		visit(key, record, err, i+1, len(keys))
	}
	return x, nil
}

// rebuildIndex replaces index/ with what the records imply. It runs on an empty
// journal, whose entries would otherwise be redone on pages of another shape.
func (r *Root) rebuildIndex(j *journal) error {
	x, err := r.survey(func(task.Key, *task.Record, error, int, int) {})
	if err != nil {
		return err
	}
	// A Seq also names an environment, so none that is in use may be given out again.
	environments, err := disk.ReadNames(r.abs(envDir))
	if err != nil {
		return err
	}
	seq := x.counter(seqCounter)
	for _, name := range environments {
		n, _ := strconv.ParseInt(name, 10, 64)
		seq.value = max(seq.value, n)
	}
	x.counter(stampCounter).value = -1
	seq.was = seq.value
	entered, left := x.ops()
	marker := r.abs(counterPath(seqCounter))
	return inOrder(
		func() error { return disk.Remove(marker) },
		func() error { return r.checkpoint(j) },
		func() error { return disk.Remove(r.abs(indexDir)) },
		func() error { return each(slices.Concat(entered, left), r.redo) },
		func() error { return disk.SyncAll(r.path) },
		func() error { return disk.ReplaceDurably(marker, counterText(seq.value)) },
	)
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
