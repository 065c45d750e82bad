package disk

import (
	"errors"

	"golang.org/x/sys/unix"
)

func syncData(fd int) error { return unix.Fdatasync(fd) }

func syncDir(fd int) error { return unix.Fsync(fd) }

// reserve takes room for a later write without changing the file's size.
func reserve(fd int, offset, length int64) error {
	err := unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, offset, length)
	if errors.Is(err, unix.EOPNOTSUPP) {
		return nil
	}
	return err
}

// replace is rename, without the flush of the new file that ext4 starts when one
// file is renamed over another. The journal has made that flush needless.
func replace(from, to string) error {
	if unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_EXCHANGE) == nil {
		return unix.Unlink(from)
	}
	return unix.Rename(from, to)
}
