package proc

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func makePipe() (fds [2]int, err error) {
	err = unix.Pipe2(fds[:], unix.O_CLOEXEC)
	return fds, err
}

// widen lets a command that floods its pipe run further between reads. Pipes start small
// because the kernel rations each user's pipe memory.
func widen(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, 1<<20) }

// readiness is an epoll instance of its own, because epoll lists descriptors in the
// order in which they became ready, and the runtime's poller does not keep that order.
type readiness struct {
	fds   []int
	epoll int
	file  *os.File
	conn  syscall.RawConn

	// Made once, so that a flood of output allocates nothing.
	poll  func(uintptr) bool
	event [1]unix.EpollEvent
	found bool
}

func newReadiness(fds []int) (*readiness, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create", err)
	}
	err = unix.SetNonblock(epoll, true)
	r := &readiness{fds: fds, epoll: epoll, file: os.NewFile(uintptr(epoll), "epoll")}
	r.poll = func(uintptr) bool {
		n, _ := epollNow(epoll, &r.event[0])
		r.found = n > 0
		return r.found
	}
	for which := range fds {
		err = errors.Join(err, r.arm(unix.EPOLL_CTL_ADD, which))
	}
	if err == nil {
		r.conn, err = r.file.SyscallConn()
	}
	if err != nil {
		r.close()
	}
	return r, err
}

func (r *readiness) arm(op, which int) error {
	return unix.EpollCtl(r.epoll, op, r.fds[which], &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT, Fd: int32(which)})
}

// rearm cannot fail for a descriptor that is registered and open.
func (r *readiness) rearm(which int) { _ = r.arm(unix.EPOLL_CTL_MOD, which) }

func (r *readiness) next(wait bool) (which int, ok bool) {
	r.found = false
	if wait {
		_ = r.conn.Read(r.poll) // its only error is the interruption
	} else {
		r.poll(0)
	}
	return int(r.event[0].Fd), r.found
}

// interrupt fails only after close, when nobody waits.
func (r *readiness) interrupt() { _ = r.file.SetReadDeadline(time.Unix(1, 0)) }

func (r *readiness) close() { _ = r.file.Close() }
