package terminal

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
)

// keyReader reads a terminal in a way that can be interrupted, so that no key meant for its next
// reader is taken. The terminal stays in blocking mode, which it shares with other processes.
type keyReader struct {
	terminal      *os.File
	woken, waking *os.File
}

func newKeyReader(terminal *os.File) (*keyReader, error) {
	woken, waking, err := proc.Pipe()
	return &keyReader{terminal, woken, waking}, err
}

// Read returns io.EOF after interrupt. It uses select: macOS cannot poll a terminal.
func (r *keyReader) Read(buf []byte) (int, error) {
	terminal, woken := int(r.terminal.Fd()), int(r.woken.Fd())
	for {
		var ready unix.FdSet
		ready.Set(terminal)
		ready.Set(woken)
		_, err := unix.Select(max(terminal, woken)+1, &ready, nil, nil, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case ready.IsSet(woken):
			return 0, io.EOF
		default:
			return r.terminal.Read(buf)
		}
	}
}

// Closing these pipes loses nothing, and doing it twice is harmless.

func (r *keyReader) interrupt() { _ = r.waking.Close() }

func (r *keyReader) close() {
	r.interrupt()
	_ = r.woken.Close()
}
