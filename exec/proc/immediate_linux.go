package proc

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// These system calls never wait, so the runtime is not told of them. In an idle process, telling it
// wakes its monitor thread, which would delay the echo of every keystroke.

// ReadNow reads a non-blocking descriptor.
func ReadNow(fd int, buf []byte) (int, error) { return transfer(unix.SYS_READ, fd, buf) }

// WriteNow writes to a non-blocking descriptor.
func WriteNow(fd int, data []byte) (int, error) { return transfer(unix.SYS_WRITE, fd, data) }

// readAnew reads a file of /proc from its start.
func readAnew(fd int, buf []byte) (int, error) { return transfer(unix.SYS_PREAD64, fd, buf) }

func transfer(call uintptr, fd int, buf []byte) (int, error) {
	return result(unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(buf))), uintptr(len(buf)), 0, 0, 0))
}

func pollNow(fds []unix.PollFd) (int, error) {
	var timeout unix.Timespec
	return result(unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&fds[0])), uintptr(len(fds)), uintptr(unsafe.Pointer(&timeout)), 0, 0, 0))
}

func epollNow(epoll int, event *unix.EpollEvent) (int, error) {
	return result(unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(unsafe.Pointer(event)), 1, 0, 0, 0))
}

func result(n, _ uintptr, errno unix.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
