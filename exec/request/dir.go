package request

import (
	"cmp"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Absolute puts the current directory before a relative path. Unlike filepath.Abs it does not tidy,
// which would turn "link/.." into another directory.
func Absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	here, err := os.Getwd()
	if err != nil {
		return "", fault.Invalidf("the current directory is gone: %w", err)
	}
	return here + "/" + path, nil
}

// checkDir makes a directory absolute. One that cannot be used comes back with the error.
func checkDir(given string) (textutil.Bytes, error) {
	dir, err := Absolute(given)
	if err != nil {
		return "", fault.Invalidf("%w", err).Hintf("give an absolute --cwd")
	}
	if err := checkEnterable(dir); err != nil {
		return textutil.Bytes(filepath.Clean(dir)), fault.Invalidf("cannot run in %s: %w", textutil.Quote(cmp.Or(given, dir)), fault.Reason(err))
	}
	// Tidying "link/.." by its spelling would name another directory.
	if clean := filepath.Clean(dir); disk.SameFile(clean, dir) {
		return textutil.Bytes(clean), nil
	}
	dir, err = filepath.EvalSymlinks(dir)
	return textutil.Bytes(dir), err
}

func checkEnterable(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return unix.ENOTDIR
	}
	return unix.Access(dir, unix.X_OK)
}
