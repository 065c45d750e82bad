package terminal

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/exec/terminal/screen"
)

// loan is a client's terminal in the server's hands. The server reads the keys and writes their
// echo itself, so that a keystroke wakes one process and not three.
//
// The client (lender.go) sends three files with its request. Either side ends the loan by hanging
// up on the control socket, and the client then reads its keys and sends them as frames. Before
// each use of the terminal the server checks that socket and the client's state, since a client
// that is stopped or killed gives no notice.
type loan struct {
	terminal    *os.File // opened anew, and non-blocking
	clientState *os.File // see proc.InForeground
	control     *os.File
	detachKey   byte
	typedAt     time.Time // when the loan was last checked for a key; the server's lock guards it
}

// sawDetachKey is all that is ever written to the control socket, by the server as it hangs up.
const sawDetachKey = 'd'

const (
	// longestEcho bounds a direct write. A slow console makes even a non-blocking writer wait.
	longestEcho = 1 << 10
	// echoTime is how long the check that was made for a key also stands for its echo.
	echoTime = 500 * time.Microsecond
)

// newLoan is nil unless the request came with one. The files stay the caller's to close.
func newLoan(request frame, files []*os.File) *loan {
	if request.kind != askAttach || len(request.data) <= sizeBytes || len(files) != 3 {
		return nil
	}
	return &loan{terminal: files[0], clientState: files[1], control: files[2], detachKey: request.data[sizeBytes]}
}

// holds reports whether the terminal is the server's to use at this moment.
func (l *loan) holds() bool {
	recalled, err := proc.FirstReadable(0, l.control)
	return err == nil && recalled == nil && proc.InForeground(l.clientState)
}

// show writes what it can of some output, and returns the rest for the client to write. It leaves
// a change of screens to the client, which must know what to undo.
func (l *loan) show(output []byte) (rest []byte) {
	if len(output) > longestEcho || bytes.Contains(output, []byte(screen.SwitchScreens)) {
		return output
	}
	if time.Since(l.typedAt) > echoTime && !l.holds() {
		return output
	}
	return output[tryWrite(l.terminal, output):]
}

// readKeys passes on what is typed until the loan ends, and reports whether the detach key ended it.
func (l *loan) readKeys(pass func(keys []byte, checkedAt time.Time)) (detached bool) {
	go func() {
		_, _ = io.Copy(io.Discard, l.control) // however it ends, so does the loan
		l.interrupt()
	}()
	raw, err := l.terminal.SyscallConn()
	if err != nil {
		return false
	}
	buf := make([]byte, 1<<10)
	_ = raw.Read(func(fd uintptr) (over bool) { // its only error is the interruption
		for now := time.Now(); l.holds(); now = time.Now() {
			n, err := proc.ReadNow(int(fd), buf)
			if n <= 0 {
				return !errors.Is(err, unix.EAGAIN)
			}
			var keys []byte
			keys, _, detached = bytes.Cut(buf[:n], []byte{l.detachKey})
			if len(keys) > 0 {
				pass(keys, now)
			}
			if detached || n < len(buf) { // a short read has taken all, and the echo is waiting
				return detached
			}
		}
		return true
	})
	return detached
}

// interrupt makes readKeys return. It fails only once the terminal has been closed.
func (l *loan) interrupt() { _ = l.terminal.SetReadDeadline(time.Unix(1, 0)) }

// giveBack tells the client that the server has finished with its terminal.
func (l *loan) giveBack(detached bool) {
	if detached {
		_, _ = l.control.Write([]byte{sawDetachKey}) // it fails only if the client has gone
	}
	closeAll(l.terminal, l.clientState, l.control)
}

// closeAll is for files that buffer nothing, and may have been closed before.
func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
