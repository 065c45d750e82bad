package ipc

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// listen makes a fresh FIFO and opens it for reading and writing, which never blocks.
func listen(path string) (*os.File, error) {
	if err := disk.MakeFIFO(path); err != nil {
		return nil, err
	}
	fifo, err := disk.Open(path, unix.O_RDWR|unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fifo.FD), path), nil
}

// inheritFIFO takes over a descriptor that this process was started with.
func inheritFIFO(fd int, name string) *os.File {
	unix.CloseOnExec(fd)
	_ = unix.SetNonblock(fd, true) // it fails only on a bad descriptor, and so will reading
	return os.NewFile(uintptr(fd), name)
}

// OpenPipe makes a fresh FIFO and opens both its ends.
func OpenPipe(path string) (read, write *os.File, err error) {
	if err := disk.MakeFIFO(path); err != nil {
		return nil, nil, err
	}
	read, err = os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	write, err = os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		read.Close()
		return nil, nil, err
	}
	return read, write, nil
}

// HasReader reports whether any process holds the FIFO at path open for reading.
func HasReader(path string) bool {
	fifo, err := disk.Open(path, unix.O_WRONLY|unix.O_NONBLOCK)
	if err != nil {
		return false
	}
	fifo.Close()
	return true
}

// HasWriter reports whether any process may hold the FIFO at path open for writing. It may
// consume a byte, so it is for a FIFO whose own reader has gone.
func HasWriter(path string) bool {
	fifo, err := disk.Open(path, unix.O_RDONLY|unix.O_NONBLOCK)
	if err != nil {
		return !errors.Is(err, unix.ENOENT)
	}
	defer fifo.Close()
	n, err := unix.Read(fifo.FD, make([]byte, 1))
	atEnd := n == 0 && err == nil
	return !atEnd
}

// Hangup waits for a FIFO to lose its last reader.
type Hangup struct{ fifo *os.File }

// WatchHangup returns nil if the FIFO at path has no reader, or cannot be watched.
func WatchHangup(path string) *Hangup {
	fifo, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	if fifo.SetDeadline(time.Time{}) != nil { // macOS cannot poll a FIFO
		fifo.Close()
		return nil
	}
	return &Hangup{fifo}
}

// Wait returns when the last reader has gone, or after Close.
func (h *Hangup) Wait() {
	if conn, err := h.fifo.SyscallConn(); err == nil {
		_ = conn.Read(hungUp) // its only error is that of Close
	}
}

// Close ends the watch.
func (h *Hangup) Close() { h.fifo.Close() }

func hungUp(fd uintptr) bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLHUP}}, 0)
	return err == nil && n > 0
}
