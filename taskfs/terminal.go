package taskfs

import (
	"net"

	"tasks/taskfs/disk"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// Terminal is the files of a task that has one.
type Terminal struct{ dir Dir }

// Terminal returns those of the task.
func (d Dir) Terminal() Terminal { return Terminal{d} }

// Listen makes the socket on which the supervisor serves the terminal.
func (t Terminal) Listen() (*net.UnixListener, error) {
	return ipc.ListenSocket(t.dir.file(terminalSocket))
}

// Dial connects to that socket.
func (t Terminal) Dial() (*net.UnixConn, error) { return ipc.DialSocket(t.dir.file(terminalSocket)) }

// Served reports whether a supervisor serves the terminal, or did.
func (t Terminal) Served() bool {
	return disk.Exists(t.dir.file(terminalSocket)) || disk.Exists(t.dir.file(screenFile))
}

// SaveScreen keeps the text that the task left on its screen.
func (t Terminal) SaveScreen(text string) error {
	return disk.ReplaceFile(t.dir.file(screenFile), []byte(text))
}

// SavedScreen returns that text.
func (t Terminal) SavedScreen() (string, error) {
	text, err := disk.ReadFile(t.dir.file(screenFile))
	return string(text), err
}

// AnnounceAttach tells a new task's supervisor that its submitter is about to attach.
func (r RuntimeTx) AnnounceAttach(record *task.Record) {
	path := r.tx.root.Dir(record.Key()).file(attachingMark)
	r.tx.alongside = append(r.tx.alongside, func() error { return disk.WriteFile(path, nil, false) })
}

// AttachAnnounced reports whether that was done.
func (t Terminal) AttachAnnounced() bool { return disk.Exists(t.dir.file(attachingMark)) }
