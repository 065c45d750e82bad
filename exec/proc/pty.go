package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// OpenTerminal makes a pseudo-terminal. Both sides block, and neither is in the runtime's poller.
//
// It does not use github.com/creack/pty. That passes the kernel the address of a stack variable as
// an integer, so if the stack moves just then, it opens /dev/pts/0, which is somebody else's.
func OpenTerminal() (master, slave *os.File, err error) {
	master, err = openDevice("/dev/ptmx")
	if err != nil {
		return nil, nil, err
	}
	err = withDescriptor(master, func(fd int) error {
		path, err := unlockSlave(fd)
		if err != nil {
			return &os.PathError{Op: "ioctl", Path: master.Name(), Err: err}
		}
		slave, err = openDevice(path)
		return err
	})
	if err != nil {
		master.Close()
		return nil, nil, err
	}
	return master, slave, nil
}

func openDevice(path string) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}
