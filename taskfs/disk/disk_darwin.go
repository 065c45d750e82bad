package disk

import "golang.org/x/sys/unix"

// Plain fsync on macOS leaves the data in the drive's cache.
func syncData(fd int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
	return err
}

func syncFS(fd int) error {
	if err := unix.Sync(); err != nil {
		return err
	}
	return syncData(fd)
}

func reserve(int, int64, int64) error { return nil }

func replace(from, to string) error { return unix.Rename(from, to) }
