package terminal

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/ipc"
)

// lender is the client's side of a loan.
type lender struct {
	control *os.File
	// recall ends the loan, and reports whether the server had read the detach key.
	recall func() (detached bool)
}

// recallTime ends the wait for a server that has been stopped. It sees the recall when it goes on.
const recallTime = time.Second

// mayLend keeps a terminal from a sandbox, which could go on reading it after the loan.
func mayLend(conn *net.UnixConn) bool {
	server, err := ipc.PeerOf(conn)
	return err == nil && server.UID == os.Geteuid() && proc.SharesSandbox(server.PID)
}

// lend asks to attach, and lends the console. After an error nothing has been sent.
func lend(conn *net.UnixConn, console Console) (*lender, error) {
	if !console.isOneTerminal() {
		return nil, errors.New("the keyboard and the screen are of different terminals")
	}
	terminal, err := proc.ReopenTerminal(console.In)
	if err != nil {
		return nil, err
	}
	defer terminal.Close()
	state, err := proc.OpenOwnState()
	if err != nil {
		return nil, err
	}
	defer state.Close()
	ours, theirs, err := ipc.SocketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	request := encodeFrame(askAttach, append(encodeSize(console.size()), console.DetachKey))
	if err := ipc.SendFiles(conn, request, []*os.File{terminal, state, theirs}); err != nil {
		ours.Close()
		return nil, err
	}
	l := &lender{control: ours}
	l.recall = sync.OnceValue(l.hangUp)
	return l, nil
}

func (l *lender) hangUp() (detached bool) {
	// These fail only for a socket that has been closed, and so will the read.
	_ = ipc.CloseWrite(l.control)
	_ = l.control.SetReadDeadline(time.Now().Add(recallTime))
	var reply [1]byte
	_, err := l.control.Read(reply[:])
	return err == nil && reply[0] == sawDetachKey
}

// await returns when the loan has ended, or the keyboard is interrupted. It also returns when keys
// lie unread, so that the detach key works while the server is stopped.
func (l *lender) await(keyboard *keyReader) {
	for {
		ready, err := proc.FirstReadable(proc.Forever, l.control, keyboard.woken, keyboard.terminal)
		if err != nil || ready != keyboard.terminal || !l.serverReads(keyboard) {
			return
		}
	}
}

// serverReads reports whether the keys that are waiting get taken. Its first pause is long, so
// that typing seldom wakes this process. It looks again because a key may have only just come.
func (l *lender) serverReads(keyboard *keyReader) bool {
	const again = 50 * time.Millisecond
	for _, pause := range []time.Duration{time.Second, again, again, again, again} {
		ended, err := proc.FirstReadable(pause, l.control, keyboard.woken)
		if err != nil || ended != nil {
			return false
		}
		unread, err := proc.FirstReadable(0, keyboard.terminal)
		if err == nil && unread == nil {
			return true
		}
	}
	return false
}
