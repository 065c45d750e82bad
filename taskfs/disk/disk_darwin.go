package disk

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// syncData empties the drive's cache, which plain fsync does not. Some file systems, such as
// SMB, have no more than fsync to offer.
func syncData(fd int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
	if errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.ENOTTY) || errors.Is(err, unix.EINVAL) {
		return unix.Fsync(fd)
	}
	return err
}

func syncDir(fd int) error { return syncData(fd) }

// From xnu's bsd/sys/fsctl.h.
const (
	syncVolume = 0x80044101 // FSIOC_SYNC_VOLUME
	syncWait   = 1 << 1     // FSCTL_SYNC_WAIT
)

// syncFS does as fsync_volume_np(3) does. sync(2) may return before anything is written.
func syncFS(dir File) error {
	flags := uint32(syncWait)
	//nolint:staticcheck // there is no wrapper for ffsctl without cgo
	_, _, errno := unix.Syscall6(unix.SYS_FFSCTL, uintptr(dir.FD), syncVolume, uintptr(unsafe.Pointer(&flags)), 0, 0, 0)
	if errno != 0 { // a sandbox may refuse it
		return syncTree(dir)
	}
	return syncDir(dir.FD)
}

func reserve(int, int64, int64) error { return nil }

func replace(from, to string) error { return unix.Rename(from, to) }

// Spread is a hint that only ext4 needs.
func Spread(string) {}
