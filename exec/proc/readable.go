package proc

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Forever is the timeout that never comes.
const Forever time.Duration = -1

// FirstReadable waits until one of the files has data or has ended, and returns the first that
// has. After the timeout it returns nil. The files must stay open meanwhile.
func FirstReadable(timeout time.Duration, files ...*os.File) (*os.File, error) {
	fds := make([]int, len(files))
	for i, f := range files {
		err := withDescriptor(f, func(fd int) error {
			fds[i] = fd
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for {
		which, err := firstReadable(timeout, fds)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || which < 0:
			return nil, err
		default:
			return files[which], nil
		}
	}
}
