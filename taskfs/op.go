package taskfs

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/ipc"
)

// op is one change to one file. None depends on what the file held before, so a
// run of them can be repeated from any earlier point and reach the same end.
type op struct {
	kind   opKind
	path   string
	offset int64
	data   []byte
}

// opKind is stored in the journal: the values are part of the format.
type opKind byte

const (
	opPut      opKind = 'p' // replace the file with data
	opPatch    opKind = 'w' // overwrite existing bytes at offset
	opAppend   opKind = 'a' // write data at offset, the file's end
	opRemove   opKind = 'r' // remove the file or tree
	opRemoveUp opKind = 'u' // remove the file, and its directory if that is then empty
	opMakeTask opKind = 'm' // make a task's directory
	opOwn      opKind = 'o' // a file written beside the journal, which only undo touches
	opDiscard  opKind = 'd' // move a task's directory to tmp/, to be swept
	opWake     opKind = 'k' // poke whoever reads the FIFO
)

// write is the op that adds data to a file of the given size.
func write(path string, size int64, data []byte) op {
	if size == 0 {
		return op{kind: opPut, path: path, data: data}
	}
	return op{kind: opAppend, path: path, offset: size, data: data}
}

// prepare does the part of an op that can run out of room, and shows none of it.
func (r *Root) prepare(o op) error {
	switch o.kind {
	case opPut:
		return r.inDir(o.path+disk.StagedSuffix, func(staged string) error { return disk.WriteFile(staged, o.data, false) })
	case opAppend:
		length := int64(len(o.data))
		if (o.offset-1)/disk.BlockSize == (o.offset+length-1)/disk.BlockSize {
			return nil
		}
		return disk.With(r.abs(o.path), unix.O_WRONLY, func(f disk.File) error {
			return f.Reserve(o.offset, length)
		})
	case opMakeTask:
		return r.inDir(o.path, disk.MakeDir)
	default:
		return nil
	}
}

// publish makes a prepared op visible.
func (r *Root) publish(o op) error {
	path := r.abs(o.path)
	switch o.kind {
	case opPut:
		return disk.Replace(path+disk.StagedSuffix, path)
	case opPatch, opAppend:
		// A file can be missing only because a later op, or its owner, removed it.
		return disk.IgnoreMissing(disk.With(path, unix.O_WRONLY, func(f disk.File) error { return f.Write(o.data, o.offset) }))
	case opRemove:
		return disk.Remove(path)
	case opRemoveUp:
		defer disk.RemoveEmptyDir(filepath.Dir(path))
		return disk.Remove(path)
	case opDiscard:
		err := r.inDir(tmpName(), func(trash string) error { return disk.Rename(path, trash) })
		if err != nil { // gone already, or no room even for a name
			return disk.Remove(path)
		}
	case opWake:
		ipc.Notify(path, ipc.Notification{})
	case opMakeTask, opOwn:
	}
	return nil
}

// undo takes back prepare.
func (r *Root) undo(o op) error {
	switch o.kind {
	case opPut:
		return disk.Remove(r.abs(o.path) + disk.StagedSuffix)
	case opMakeTask:
		defer disk.RemoveEmptyDir(filepath.Dir(r.abs(o.path)))
		return disk.Remove(r.abs(o.path))
	case opOwn:
		return disk.Remove(r.abs(o.path))
	default:
		return nil
	}
}

// redo completes a committed op, however far it had got. It writes nothing that is
// already there, so finishing a killed transaction works on a full disk.
func (r *Root) redo(o op) error {
	holds := func(path string) bool {
		data, err := disk.ReadFile(path)
		return err == nil && bytes.Equal(data, o.data)
	}
	path := r.abs(o.path)
	switch {
	case o.kind == opPut && holds(path):
		return disk.Remove(path + disk.StagedSuffix)
	case o.kind == opMakeTask, o.kind == opPut && !holds(path+disk.StagedSuffix):
		if err := r.prepare(o); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return r.publish(o)
}

func each(ops []op, step func(op) error) error {
	for _, o := range ops {
		if err := step(o); err != nil {
			return err
		}
	}
	return nil
}
