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
// because the kernel rations each user's pipe memory. If it refuses, the pipe stays small.
func widen(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, 1<<20) }

// poller is an epoll instance of its own, because epoll lists descriptors in the
// order in which they became ready, and the runtime's poller does not keep that order.
type poller struct {
	fds   []int
	epoll int
	file  *os.File
	conn  syscall.RawConn

	// Made once, so that a flood of output allocates nothing.
	poll  func(uintptr) bool
	event [1]unix.EpollEvent
	found bool
}

func newPoller(fds []int) (*poller, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create", err)
	}
	err = unix.SetNonblock(epoll, true)
	p := &poller{fds: fds, epoll: epoll, file: os.NewFile(uintptr(epoll), "epoll")}
	p.poll = func(uintptr) bool {
		n, _ := epollNow(epoll, &p.event[0]) // after an error, nothing is found
		p.found = n > 0
		return p.found
	}
	for which := range fds {
		err = errors.Join(err, p.arm(unix.EPOLL_CTL_ADD, which))
	}
	if err == nil {
		p.conn, err = p.file.SyscallConn()
	}
	if err != nil {
		p.close()
	}
	return p, err
}

func (p *poller) arm(op, which int) error {
	return unix.EpollCtl(p.epoll, op, p.fds[which], &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT, Fd: int32(which)})
}

// rearm cannot fail for a descriptor that is registered and open.
func (p *poller) rearm(which int) { _ = p.arm(unix.EPOLL_CTL_MOD, which) }

func (p *poller) next(wait bool) (which int, ok bool) {
	p.found = false
	if wait {
		_ = p.conn.Read(p.poll) // its only error is the interruption
	} else {
		p.poll(0)
	}
	return int(p.event[0].Fd), p.found
}

// interrupt fails only after close, when nobody waits.
func (p *poller) interrupt() { _ = p.file.SetReadDeadline(time.Unix(1, 0)) }

func (p *poller) close() { _ = p.file.Close() }
