// Package journal changes any number of files together, durably, with one sync.
//
// The caller holds an exclusive lock. Commit then:
//
//  1. writes the list of ops to the journal as an uncommitted entry;
//  2. prepares them: it does all that needs room on the disk, and shows none of it;
//  3. marks the entry committed and syncs the journal, which is the commit point;
//  4. publishes the ops by renames and small overwrites, and marks the entry done.
//
// The next holder of the lock calls Recover, which undoes an uncommitted entry and redoes a
// committed one. The files themselves are not synced, so after a reboot Recover redoes every
// entry. A checkpoint syncs the file system and empties the journal.
package journal

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

const fileName = "journal"

// A checkpoint syncs the whole file system, which can be slow. Past the first size, a process
// that nobody waits for should take one. Past the second, any commit does.
const (
	checkpointWanted = 8 << 20
	checkpointForced = 32 << 20
)

// Journal is a tree's journal, open for writing. Its user must hold the tree's lock.
type Journal struct {
	tree *Tree
	file *file
}

// Open opens or creates a tree's journal. Call Recover before Commit.
func Open(tree *Tree) (*Journal, error) {
	f, err := openFile(tree.abs(fileName), unix.O_RDWR)
	if errors.Is(err, unix.ENOENT) {
		f, err = openFile(tree.abs(fileName), unix.O_RDWR|unix.O_CREAT)
	}
	if err != nil {
		return nil, err
	}
	return &Journal{tree, f}, nil
}

// Path is the journal's file, which every commit writes to.
func Path(tree *Tree) string { return tree.abs(fileName) }

// Close closes the file.
func (j *Journal) Close() { j.file.Close() }

// Commit carries out ops. The alongside functions run in step 2, and make whatever cannot be
// journaled. An error means that nothing changed.
func (j *Journal) Commit(ops []Op, order Order, alongside []func() error) error {
	size, err := j.stage(ops)
	if (disk.IsFull(err) || errors.Is(err, unix.EFBIG)) && j.file.end > headerSize {
		if j.Checkpoint() == nil { // that frees the journal's own room
			size, err = j.stage(ops)
		}
	}
	if err != nil {
		return err
	}
	for _, step := range alongside {
		if err := step(); err != nil {
			j.rollBack(ops)
			return err
		}
	}
	if err := j.file.commit(); err != nil {
		if j.file.uncommit() == nil {
			j.rollBack(ops)
		}
		return err
	}
	// The transaction stands. If anything fails from here on, the next Recover completes it.
	err = j.tree.carryOut(ops, order, j.tree.publish)
	if err != nil {
		err = each(ops, j.tree.redo)
	}
	if err == nil {
		_ = j.retire(&entry{ops: ops, size: size})
	}
	return nil
}

// stage is steps 1 and 2. It returns the size of the entry.
func (j *Journal) stage(ops []Op) (int64, error) {
	size, err := j.file.begin(ops)
	if err == nil {
		err = j.tree.carryOut(ops, InLanes, j.tree.prepare)
	}
	if err != nil {
		j.rollBack(ops)
		return 0, err
	}
	return size, nil
}

// rollBack drops its error: the entry then stays, and the next Recover undoes it.
func (j *Journal) rollBack(ops []Op) { _ = j.undo(ops) }

// undo takes back the uncommitted entry at the end.
func (j *Journal) undo(ops []Op) error {
	if err := each(ops, j.tree.undo); err != nil {
		return err
	}
	return j.file.abandon()
}

// retire marks a published entry as done.
func (j *Journal) retire(e *entry) error {
	switch {
	case slices.ContainsFunc(e.ops, Op.discards):
		if j.forget(e) != nil { // a checkpoint does as much, and needs no room
			return j.Checkpoint()
		}
		return nil
	case j.file.end+e.size > checkpointForced:
		return j.Checkpoint()
	}
	return j.file.done(e.size)
}

// Checkpoint makes the files durable by themselves, and empties the journal.
func (j *Journal) Checkpoint() error {
	if err := disk.SyncAll(j.tree.Path); err != nil {
		return err
	}
	return j.file.reset(j.tree.Boot)
}

func (f *file) long() bool { return f.end > checkpointWanted }

// SeemsLong reports whether it is time for a checkpoint. It takes no lock.
func SeemsLong(tree *Tree) bool { return peek(tree, (*file).long) }

// peek tests the journal without the lock. One that is missing or empty fails every test.
func peek(tree *Tree, test func(*file) bool) bool {
	f, err := openFile(tree.abs(fileName), unix.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	return f.generation != 0 && test(f)
}
