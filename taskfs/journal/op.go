package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// Op is one change to one file. None depends on what the file held before, so a
// run of them can be repeated from any earlier point and reach the same end.
type Op struct {
	Kind   Kind
	Path   string // relative to the tree
	Offset int64
	Data   []byte
}

// Kind is stored in the journal: the values are part of the format.
type Kind byte

// The kinds of op.
const (
	Put      Kind = 'p' // replace the file with data
	Patch    Kind = 'w' // overwrite existing bytes at offset
	Append   Kind = 'a' // write data at offset, the file's end
	Remove   Kind = 'r' // remove the file or tree
	RemoveUp Kind = 'u' // remove the file, and its directory if that is then empty
	MakeDir  Kind = 'm' // make a directory
	Own      Kind = 'o' // remove the file, written outside the journal, if the entry is undone
	Discard  Kind = 'd' // move a directory to the trash
	Wake     Kind = 'k' // wake whoever reads the FIFO
)

// Write is the op that adds data to a file of the given size.
func Write(path string, size int64, data []byte) Op {
	if size == 0 {
		return Op{Kind: Put, Path: path, Data: data}
	}
	return Op{Kind: Append, Path: path, Offset: size, Data: data}
}

// Tree is the directory that a journal protects, and what the journal needs from its owner.
type Tree struct {
	Path string
	// Boot differs after every reboot.
	Boot string
	// Exists is false once the tree has been deleted. Nothing brings it back.
	Exists func() bool
	// TrashName returns an unused path in the tree, for a Discard to move a directory to.
	TrashName func() string
	// Wake carries out a Wake op, given an absolute path.
	Wake func(path string)
	// Lane, if set, names the part of the tree that a path is in, or is empty: see lanes.go.
	Lane func(path string) string
	// MadeParent, if set, is told of each missing parent that InDir makes, before anything is put in it.
	MadeParent func(path string)
	// Init runs before a new journal is first written.
	Init func() error
	// AfterReplay runs when the journal has been redone after a reboot, before it is emptied.
	AfterReplay func() error
}

func (t *Tree) abs(path string) string { return t.Path + "/" + path }

// InDir runs create, and runs it again after making any missing parents of path.
func (t *Tree) InDir(path string, create func(abs string) error) error {
	abs := t.abs(path)
	err := create(abs)
	if !errors.Is(err, fs.ErrNotExist) || !t.Exists() {
		return err
	}
	if err := t.makeParent(filepath.Dir(path)); err != nil {
		return err
	}
	return create(abs)
}

func (t *Tree) makeParent(path string) error {
	if path == "." {
		return nil
	}
	if err := t.InDir(path, disk.MakeDir); err != nil {
		return err
	}
	if t.MadeParent != nil {
		t.MadeParent(path)
	}
	return nil
}

// WriteUnjournaled carries out ops directly. They are neither atomic nor durable.
func (t *Tree) WriteUnjournaled(ops []Op) error { return each(ops, t.redo) }

// prepare does the part of an op that can run out of room, and shows none of it.
func (t *Tree) prepare(o Op) error {
	switch o.Kind {
	case Put:
		return t.InDir(o.Path+disk.StagedSuffix, func(staged string) error { return disk.WriteFile(staged, o.Data, false) })
	case Append:
		length := int64(len(o.Data))
		if (o.Offset-1)/disk.BlockSize == (o.Offset+length-1)/disk.BlockSize {
			return nil
		}
		return disk.With(t.abs(o.Path), unix.O_WRONLY, func(f disk.File) error {
			return f.Reserve(o.Offset, length)
		})
	case MakeDir:
		return t.InDir(o.Path, disk.MakeDir)
	default:
		return nil
	}
}

// publish makes a prepared op visible.
func (t *Tree) publish(o Op) error {
	path := t.abs(o.Path)
	switch o.Kind {
	case Put:
		return disk.Replace(path+disk.StagedSuffix, path)
	case Patch, Append:
		// A file can be missing only because a later op, or its owner, removed it.
		return disk.IgnoreMissing(disk.With(path, unix.O_WRONLY, func(f disk.File) error { return f.Write(o.Data, o.Offset) }))
	case Remove:
		return disk.Remove(path)
	case RemoveUp:
		defer disk.RemoveEmptyDir(filepath.Dir(path))
		return disk.Remove(path)
	case Discard:
		err := t.InDir(t.TrashName(), func(trash string) error { return disk.Rename(path, trash) })
		if err != nil { // gone already, or no room even for a name
			return disk.Remove(path)
		}
	case Wake:
		t.Wake(path)
	case MakeDir, Own:
	}
	return nil
}

// undo takes back prepare.
func (t *Tree) undo(o Op) error {
	switch o.Kind {
	case Put:
		return disk.Remove(t.abs(o.Path) + disk.StagedSuffix)
	case MakeDir:
		defer disk.RemoveEmptyDir(filepath.Dir(t.abs(o.Path)))
		return disk.Remove(t.abs(o.Path))
	case Own:
		return disk.Remove(t.abs(o.Path))
	default:
		return nil
	}
}

// redo completes a committed op, however far it had got. It writes nothing that is
// already there, so finishing a killed transaction works on a full disk.
func (t *Tree) redo(o Op) error {
	holds := func(path string) bool {
		data, err := disk.ReadFile(path)
		return err == nil && bytes.Equal(data, o.Data)
	}
	path := t.abs(o.Path)
	switch {
	case o.Kind == Put && holds(path):
		return disk.Remove(path + disk.StagedSuffix)
	case o.Kind == MakeDir, o.Kind == Put && !holds(path+disk.StagedSuffix):
		if err := t.prepare(o); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return t.publish(o)
}

func each(ops []Op, step func(Op) error) error {
	for _, o := range ops {
		if err := step(o); err != nil {
			return err
		}
	}
	return nil
}
