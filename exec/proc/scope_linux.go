package proc

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

// awaitCgroupEvent returns when a cgroup's file has changed since it was last read, or ctx ends.
// The kernel tells that as urgent data, which the runtime's poller sees only through an epoll.
func awaitCgroupEvent(ctx context.Context, file *os.File) {
	poller, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		pauseBeforeLooking(ctx)
		return
	}
	if unix.EpollCtl(poller, unix.EPOLL_CTL_ADD, int(file.Fd()), &unix.EpollEvent{Events: unix.EPOLLPRI}) != nil {
		_ = unix.Close(poller) // nothing was written
		pauseBeforeLooking(ctx)
		return
	}
	awaitReadable(ctx, poller)
}
