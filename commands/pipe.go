package commands

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().Type() == fs.ModeNamedPipe
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// whileRead ends a context when stdout is a pipe that has lost its reader. A follower would
// otherwise learn that only at its next write, and `-f | grep -m1 ready` would hang.
func (p *printer) whileRead(parent context.Context) context.Context {
	if !isPipe(p.Out) {
		return parent
	}
	ctx, cancel := context.WithCancelCause(parent)
	pipe := []unix.PollFd{{Fd: int32(p.Out.Fd()), Events: unix.POLLHUP}} // macOS watches only what is asked for
	go func() {
		var err error = unix.EINTR
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(pipe, -1)
		}
		if pipe[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			cancel(unix.EPIPE)
		}
	}()
	return ctx
}
