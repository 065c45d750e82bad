package ipc

import (
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// SocketPair returns the two ends of a stream, both in the runtime's poller.
func SocketPair() (one, other *os.File, err error) {
	fds, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	var ends [2]*os.File
	for i, fd := range fds {
		_ = unix.SetNonblock(fd, true) // it cannot fail for a socket that is open
		ends[i] = os.NewFile(uintptr(fd), "socket")
	}
	return ends[0], ends[1], nil
}

// socketPair returns descriptors that are close-on-exec, which macOS cannot make them at once.
func socketPair() ([2]int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return fds, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return fds, nil
}

// CloseWrite gives the other end of a pair the end of its input. This end can still be read.
func CloseWrite(socket *os.File) error {
	return control(socket, func(fd int) error { return unix.Shutdown(fd, unix.SHUT_WR) })
}

// SendFiles writes a short message, and passes copies of some open files along with it.
func SendFiles(conn *net.UnixConn, message []byte, files []*os.File) error {
	var fds []int
	for _, f := range files {
		err := control(f, func(fd int) error {
			fds = append(fds, fd)
			return nil
		})
		if err != nil {
			return err
		}
	}
	_, _, err := conn.WriteMsgUnix(message, unix.UnixRights(fds...), nil)
	return err
}

// mostFiles is how many one message can bring. The kernel closes the rest.
const mostFiles = 4

// ReceiveFiles is Read, and also returns the files that came with the data.
func ReceiveFiles(conn *net.UnixConn, buf []byte) (n int, files []*os.File, err error) {
	rights := make([]byte, unix.CmsgSpace(4*mostFiles))
	n, rightsSize, _, _, err := conn.ReadMsgUnix(buf, rights)
	if err != nil {
		return 0, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:rightsSize])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message) // a message of another kind has none
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	return n, files, err
}
