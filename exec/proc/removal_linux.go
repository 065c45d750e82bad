package proc

import (
	"context"

	"golang.org/x/sys/unix"
)

// AwaitRemoval returns when the file may have been removed, or the directory above it
// moved, or when ctx ends.
func AwaitRemoval(ctx context.Context, dir, file string) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	if err != nil {
		pauseBeforeLooking(ctx)
		return
	}
	_, dirErr := unix.InotifyAddWatch(fd, dir, unix.IN_MOVE_SELF)
	_, fileErr := unix.InotifyAddWatch(fd, file, unix.IN_ATTRIB) // the count of links is one
	if dirErr != nil || fileErr != nil {
		_ = unix.Close(fd) // nothing was written
		pauseBeforeLooking(ctx)
		return
	}
	awaitReadable(ctx, fd)
}
