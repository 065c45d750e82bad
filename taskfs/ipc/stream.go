package ipc

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// stream reads or writes a non-blocking FIFO, and waits when that is empty or full.
//
// On Linux the runtime's poller does the waiting, and nothing here polls. On macOS, Go keeps
// FIFOs out of the poller, because kqueue never reports that the other end has closed. There a
// call fails with EAGAIN, and is tried again after a short wait.
type stream struct {
	file      *os.File
	impatient atomic.Bool
}

// retryMillis is the longest that it takes, without the poller, to notice a closed end.
const retryMillis = 20

func (s *stream) Read(buf []byte) (int, error) {
	for {
		n, err := s.file.Read(buf)
		if !errors.Is(err, unix.EAGAIN) {
			return n, err
		}
		s.await(unix.POLLIN)
	}
}

// Write fails with os.ErrDeadlineExceeded rather than wait, while the stream is impatient.
func (s *stream) Write(data []byte) (written int, err error) {
	for {
		n, err := s.file.Write(data[written:])
		written += n
		if !errors.Is(err, unix.EAGAIN) {
			return written, err
		}
		if s.impatient.Load() {
			return written, os.ErrDeadlineExceeded
		}
		s.await(unix.POLLOUT)
	}
}

// setImpatient also ends a Write that is waiting.
func (s *stream) setImpatient(impatient bool) {
	s.impatient.Store(impatient)
	var deadline time.Time
	if impatient {
		deadline = time.Unix(1, 0)
	}
	_ = s.file.SetWriteDeadline(deadline) // outside the poller there are none, and the flag serves
}

// await drops its errors: the call that is tried next reports a closed file.
func (s *stream) await(events int16) {
	conn, err := s.file.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: events}}, retryMillis) // the caller tries its read or write again either way
	})
}
