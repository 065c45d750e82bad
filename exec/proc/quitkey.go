package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// SetQuitKey makes key the one with which a terminal that is not raw sends QUIT.
func SetQuitKey(terminal *os.File, key byte) (restore func() error, err error) {
	before, err := terminalModes(terminal)
	if err != nil {
		return nil, err
	}
	modes := *before
	modes.Cc[unix.VQUIT] = key
	if key == modes.Cc[unix.VSTART] || key == modes.Cc[unix.VSTOP] { // flow control would take it first
		modes.Iflag &^= unix.IXON
	}
	restore = func() error { return setTerminalModes(terminal, before) }
	return restore, setTerminalModes(terminal, &modes)
}
