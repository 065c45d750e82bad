package proc

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

func firstReadable(timeout time.Duration, fds []int) (which int, err error) {
	polled := make([]unix.PollFd, len(fds))
	for i, fd := range fds {
		polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	}
	switch timeout {
	case 0:
		_, err = pollNow(polled)
	case Forever:
		_, err = unix.Poll(polled, -1)
	default:
		_, err = unix.Poll(polled, int(timeout.Milliseconds()))
	}
	return slices.IndexFunc(polled, func(p unix.PollFd) bool { return p.Revents != 0 }), err
}
