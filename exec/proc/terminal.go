package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// withDescriptor is for a file that must stay in the runtime's poller, which Fd would end.
func withDescriptor(f *os.File, use func(fd int) error) error {
	conn, err := f.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	if err := conn.Control(func(fd uintptr) { failure = use(int(fd)) }); err != nil {
		return err
	}
	return failure
}

func terminalModes(terminal *os.File) (modes *unix.Termios, err error) {
	err = withDescriptor(terminal, func(fd int) (err error) {
		modes, err = unix.IoctlGetTermios(fd, getTermios)
		return err
	})
	return modes, err
}

func setTerminalModes(terminal *os.File, modes *unix.Termios) error {
	return withDescriptor(terminal, func(fd int) error { return unix.IoctlSetTermios(fd, setTermios, modes) })
}

// EraseWholeCharacters makes Backspace take back all the bytes of a character.
func EraseWholeCharacters(terminal *os.File) error {
	modes, err := terminalModes(terminal)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return setTerminalModes(terminal, modes)
}

// ReadsLines reports whether a terminal holds input back until the end of each line.
func ReadsLines(terminal *os.File) bool {
	modes, err := terminalModes(terminal)
	return err == nil && modes.Lflag&unix.ICANON != 0
}

// AddsReturns reports whether a terminal turns each \n of output into \r\n, as a new one does.
func AddsReturns(terminal *os.File) bool {
	const both = unix.OPOST | unix.ONLCR
	modes, err := terminalModes(terminal)
	return err != nil || modes.Oflag&both == both
}

// SetTerminalSize also signals the terminal's program, if that is a change.
func SetTerminalSize(terminal *os.File, columns, rows int) error {
	size := &unix.Winsize{Col: uint16(columns), Row: uint16(rows)}
	return withDescriptor(terminal, func(fd int) error { return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size) })
}

// Pollable returns another descriptor for a file, in the runtime's poller, so that a blocked
// write can be ended.
func Pollable(f *os.File) (*os.File, error) {
	var duplicate int
	err := withDescriptor(f, func(fd int) (err error) {
		if err := unix.SetNonblock(fd, true); err != nil {
			return err
		}
		duplicate, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(duplicate), f.Name()), nil
}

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
