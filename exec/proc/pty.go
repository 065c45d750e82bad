package proc

import (
	"os"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// OpenTerminal makes a pseudo-terminal. Both sides block, and neither is in the runtime's poller.
//
// It does not use github.com/creack/pty. That passes the kernel the address of a stack variable as
// an integer, so if the stack moves just then, it opens /dev/pts/0, which is somebody else's.
func OpenTerminal() (master, slave *os.File, err error) {
	const flags = unix.O_RDWR | unix.O_NOCTTY
	near, err := disk.Open("/dev/ptmx", flags)
	if err != nil {
		return nil, nil, err
	}
	path, err := unlockSlave(near.FD)
	if err != nil {
		near.Close()
		return nil, nil, &os.PathError{Op: "ioctl", Path: near.Path, Err: err}
	}
	far, err := disk.Open(path, flags)
	if err != nil {
		near.Close()
		return nil, nil, err
	}
	return os.NewFile(uintptr(near.FD), near.Path), os.NewFile(uintptr(far.FD), far.Path), nil
}
