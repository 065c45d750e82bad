package journal

import (
	"errors"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// A checkpoint waits for all that any program has written to the file system. Where only a part
// of the journal has to go, the rest is copied to a new journal instead, which takes the old
// one's place.

const stagedName = fileName + disk.StagedSuffix

var errDamaged = errors.New("a finished entry of the journal is damaged")

// forget retires an entry that discards directories, and takes every op on them out of the
// journal. They may hold secrets, and a Discard that was redone later could take a new
// directory of the same name.
func (j *Journal) forget(e *entry) error {
	var parents []string
	for _, o := range e.ops {
		if o.Kind == Discard {
			parents = append(parents, filepath.Dir(j.tree.abs(o.Path)))
		}
	}
	slices.Sort(parents)
	if err := disk.SyncDirs(slices.Compact(parents)); err != nil {
		return err
	}
	ops, err := j.file.finishedFrom(headerSize)
	if err != nil {
		return err
	}
	return j.rewrite(slices.DeleteFunc(compact(append(ops, e.ops...)), Op.discards))
}

func (o Op) discards() bool { return o.Kind == Discard }

// Mark is a place in the journal, up to which all was published when it was taken.
type Mark struct {
	generation uint64
	end        int64
}

// Mark begins a checkpoint that keeps nobody waiting. The caller gives up the lock, syncs the
// file system, and then takes the lock again to call CheckpointAt.
func (j *Journal) Mark() Mark { return Mark{j.file.generation, j.file.end} }

// CheckpointAt drops the entries before a mark, if the journal has not been replaced since.
func (j *Journal) CheckpointAt(mark Mark) error {
	switch {
	case mark.generation != j.file.generation:
		return nil
	case mark.end == j.file.end:
		return j.file.reset(j.tree.Boot)
	}
	ops, err := j.file.finishedFrom(mark.end)
	if err == nil {
		err = j.rewrite(ops)
	}
	if err != nil { // this needs no room, and reads nothing
		return j.Checkpoint()
	}
	return nil
}

// finishedFrom returns the ops of the entries that are done, from the one at offset on.
func (f *file) finishedFrom(offset int64) (ops []Op, err error) {
	for offset < f.end {
		e, err := f.entryAt(offset)
		if err != nil {
			return nil, err
		}
		if e == nil {
			return nil, errDamaged
		}
		ops = append(ops, e.ops...)
		offset += e.size
	}
	return ops, nil
}

// rewrite replaces the journal with one that holds only ops, which have all been published.
//
// Nothing may be committed to the new file until its name is durable. So it ends in an entry that
// is not done before then. That entry discards the staged name, which changes nothing, but makes
// whoever recovers it sync the directory.
func (j *Journal) rewrite(ops []Op) error {
	staged := j.tree.abs(stagedName)
	raw, err := disk.Open(staged, unix.O_RDWR|unix.O_CREAT|unix.O_TRUNC)
	if err != nil {
		return err
	}
	next := &file{File: raw, generation: newGeneration(), end: headerSize, boot: j.tree.Boot}
	lastSize, err := next.fill(ops, []Op{{Kind: Discard, Path: stagedName}})
	if err == nil {
		err = disk.Rename(staged, Path(j.tree))
	}
	if err != nil {
		next.Close()
		_ = disk.Remove(staged) // if it stays, the next rewrite overwrites it
		return err
	}
	j.file.Close()
	j.file = next
	j.file.Path = Path(j.tree)
	if err := disk.SyncDir(j.tree.Path); err != nil {
		return err
	}
	return j.file.done(lastSize)
}

// fill gives an empty file one entry that is done and one that is only committed, and returns
// the size of the latter.
func (f *file) fill(finished, last []Op) (lastSize int64, err error) {
	size, err := f.begin(finished)
	if err != nil {
		return 0, err
	}
	if err := f.markCommitted(); err != nil {
		return 0, err
	}
	if err := f.done(size); err != nil {
		return 0, err
	}
	lastSize, err = f.begin(last)
	if err != nil {
		return 0, err
	}
	// Like an empty journal, it has room to spare for a prune on a full disk.
	if err := f.Write(make([]byte, growthStep), f.end+lastSize); err != nil {
		return 0, err
	}
	return lastSize, f.commit()
}
