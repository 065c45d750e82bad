package taskfs

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// tmp/ holds inputs on their way in and task directories on their way out. Whatever
// in it is not flocked is rubbish.

func tmpName() string { return fmt.Sprintf("%s/%016x", tmpDir, rand.Uint64()) }

// Spool is a caller's input, stored before the lock is taken.
type Spool struct{ file disk.File }

// Spool copies input to the disk. The caller must Close the result.
func (r *Root) Spool(input io.Reader) (*Spool, error) {
	s := &Spool{}
	// Under the lock, so that Sweep cannot come between the file and its flock.
	err := r.owned(func(survey) error {
		return r.tree.InDir(tmpName(), func(path string) (err error) {
			s.file, err = disk.Open(path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
			if err != nil {
				return err
			}
			return s.file.TryLock(unix.LOCK_EX)
		})
	})
	if err != nil {
		return nil, explainWrite(err)
	}
	_, err = io.Copy(io.NewOffsetWriter(s.file, 0), input)
	if err == nil {
		err = s.file.Sync()
	}
	if err != nil {
		s.Close()
		if IsFull(err) { // any other error may be the input's
			err = explainWrite(err)
		}
		return nil, err
	}
	return s, nil
}

// Close drops the spool. The tasks that it was given to keep its contents.
func (s *Spool) Close() {
	_ = disk.Remove(s.file.Path) // if it stays, Sweep removes it
	s.file.Close()
}

// SetStdin gives a new task its input.
func (tx *Tx) SetStdin(record *task.Record, input *Spool) {
	tx.alongside = append(tx.alongside, func() error {
		if tx.batch != nil { // that syncs everything at once
			return disk.Link(input.file.Path, tx.root.abs(taskFile(record.Key(), stdinFile)))
		}
		return linkStdin(tx.root, record.Key(), input.file.Path)
	})
}

// ShareStdin gives a new task the input of an earlier one. No input is ever written in place.
func (tx *Tx) ShareStdin(record, earlier *task.Record) {
	source := tx.root.abs(taskFile(earlier.Key(), stdinFile))
	tx.alongside = append(tx.alongside, func() error {
		// A prompt may be durable in the journal alone, which would restore only the earlier task's.
		if err := disk.With(source, unix.O_WRONLY, disk.File.Sync); err != nil {
			return err
		}
		return linkStdin(tx.root, record.Key(), source)
	})
}

func linkStdin(r *Root, key task.Key, source string) error {
	path := taskFile(key, stdinFile)
	if err := disk.Link(source, r.abs(path)); err != nil {
		return err
	}
	return syncNames(r, path) // the journal cannot bring this file back
}

// syncNames makes each name on a path in the root durable.
func syncNames(r *Root, path string) error {
	for path != "." {
		path = filepath.Dir(path)
		if err := disk.SyncDir(r.abs(path)); err != nil {
			return err
		}
	}
	return nil
}

// CheckStdin says why a task's input is not there, if so.
func (d Dir) CheckStdin() error {
	_, err := disk.Size(d.file(stdinFile))
	return err
}

// SetPrompt gives a task an input that is short enough to be journaled.
func (tx *Tx) SetPrompt(record *task.Record, prompt []byte) {
	tx.files.put(taskFile(record.Key(), stdinFile), prompt)
}
