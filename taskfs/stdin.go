package taskfs

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// OpenStdin opens a task's stored input.
func (d Dir) OpenStdin() (*os.File, error) {
	return os.Open(d.file(stdinFile))
}

// CheckStdin says why a task's input is not there, if so.
func (d Dir) CheckStdin() error {
	_, err := disk.Size(d.file(stdinFile))
	return err
}

// StdinTx is what a transaction does to the stored input of tasks.
type StdinTx struct{ tx *Tx }

// Stdin returns that of the transaction.
func (tx *Tx) Stdin() StdinTx { return StdinTx{tx} }

// Set gives a new task its input.
func (s StdinTx) Set(record *task.Record, input *Spool) {
	s.tx.alongside = append(s.tx.alongside, func() error {
		if s.tx.batch != nil { // that syncs everything at once
			return disk.Link(input.file.Path, s.tx.root.abs(taskFile(record.Key(), stdinFile)))
		}
		return linkStdin(s.tx.root, record.Key(), input.file.Path)
	})
}

// SetPrompt gives a task an input that is short enough to be journaled.
func (s StdinTx) SetPrompt(record *task.Record, prompt []byte) {
	s.tx.files.put(taskFile(record.Key(), stdinFile), prompt)
}

// Share gives a new task the input of an earlier one. No input is ever written in place.
func (s StdinTx) Share(record, earlier *task.Record) {
	source := s.tx.root.abs(taskFile(earlier.Key(), stdinFile))
	s.tx.alongside = append(s.tx.alongside, func() error {
		// A prompt may be durable in the journal alone, which would restore only the earlier task's.
		if err := disk.With(source, unix.O_WRONLY, disk.File.Sync); err != nil {
			return err
		}
		return linkStdin(s.tx.root, record.Key(), source)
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
