package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// RemoveEmptyDir removes a directory if it is empty. Failing to is harmless.
func RemoveEmptyDir(path string) { _ = mutate("rmdir", path, func() error { return unix.Rmdir(path) }) }

// Remove deletes a file or a tree, if it is there.
func Remove(path string) error {
	return IgnoreMissing(mutate("remove", path, func() error {
		if err := unix.Unlink(path); err == nil || errors.Is(err, unix.ENOENT) {
			return nil
		}
		if removeFlat(path) == nil || os.RemoveAll(path) == nil {
			return nil
		}
		// Commands leave read-only directories in their scratch space; Go's own cache does.
		// If a chmod fails, so does the removal that follows, and that is reported.
		_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(name, dirMode)
			}
			return nil
		})
		return os.RemoveAll(path)
	}))
}

// removeFlat removes a directory that has no other below it. The directory stays open until it
// is gone: Linux then frees its block, which may be slow, without holding up its siblings.
func removeFlat(path string) error {
	return With(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, func(dir File) error {
		names, err := dir.names()
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := unix.Unlinkat(dir.FD, name, 0); err != nil {
				return err
			}
		}
		return unix.Rmdir(path)
	})
}
