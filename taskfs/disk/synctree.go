//go:build darwin || likemac

package disk

import (
	"errors"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// syncTree stands in for syncfs: it hands each file and directory below dir to the drive, and
// then has the drive store them all.
func syncTree(dir File) error {
	// The slash follows a link to the directory.
	err := filepath.WalkDir(dir.Path+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || entry.Type().IsRegular()) {
			err = With(path, unix.O_RDONLY|unix.O_NONBLOCK, func(f File) error { return unix.Fsync(f.FD) })
		}
		// What a command has removed or locked in its scratch space is not the journal's.
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENAMETOOLONG) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return syncDir(dir.FD)
}
