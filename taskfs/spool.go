package taskfs

import (
	"fmt"
	"io"
	"math/rand/v2"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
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
	err := r.Ownership().locked(func(survey) error {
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
