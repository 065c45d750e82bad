package terminal

import (
	"io"
	"os"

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

// Read returns io.EOF after interrupt.
func (r *keyReader) Read(buf []byte) (int, error) {
	ready, err := proc.FirstReadable(proc.Forever, r.woken, r.terminal)
	if err != nil {
		return 0, err
	}
	if ready == r.woken {
		return 0, io.EOF
	}
	return r.terminal.Read(buf)
}

// Closing these pipes loses nothing, and doing it twice is harmless.

func (r *keyReader) interrupt() { _ = r.waking.Close() }

func (r *keyReader) close() {
	r.interrupt()
	_ = r.woken.Close()
}
