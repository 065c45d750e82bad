package proc

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// firstReadable uses select: macOS cannot poll a terminal.
func firstReadable(timeout time.Duration, fds []int) (which int, err error) {
	var set unix.FdSet
	for _, fd := range fds {
		set.Set(fd)
	}
	var limit *unix.Timeval
	if timeout != Forever {
		limit = new(unix.NsecToTimeval(int64(timeout)))
	}
	_, err = unix.Select(slices.Max(fds)+1, &set, nil, nil, limit)
	return slices.IndexFunc(fds, set.IsSet), err
}
