package supervisor

import (
	"bytes"
	"os"
	"time"

	"tasks/exec/proc"
	"tasks/exec/terminal"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// attachTimeout is how long a command waits for a submitter who said that it would attach.
const attachTimeout = units.Duration(2 * time.Second)

// serveTerminal starts the server of a task's terminal. It lasts through all the attempts.
func (j *job) serveTerminal() {
	if !j.record().TTY {
		return
	}
	j.terminal = terminal.NewServer()
	files := j.run.Dir().Terminal()
	listener, err := files.Listen()
	if err != nil { // some sandboxes and file systems have no sockets; the task needs none
		j.run.Warn(err)
		return
	}
	j.terminal.Serve(listener, j.loop.Wake)
	if !files.AttachAnnounced() {
		return
	}
	// The command then starts at the size of the submitter's terminal, which misses nothing.
	limit := proc.Now().Uptime.Add(attachTimeout)
	for !j.terminal.Joined() && !j.stopping() && proc.Now().Uptime < limit {
		j.loop.Await(limit)
	}
}

// closeTerminal keeps the last screen. A slow client does not delay the outcome.
func (j *job) closeTerminal() {
	if j.terminal != nil {
		j.run.Warn(j.run.Dir().Terminal().SaveScreen(j.terminal.Text()))
		j.background.Go(j.terminal.Finish())
	}
}

// disconnectTerminal ends the typing at a command that has ended, or never started.
func (j *job) disconnectTerminal() {
	if j.terminal != nil {
		j.terminal.Disconnect()
	}
}

func (j *job) wireTerminal(w *wiring) error {
	master, slave, err := proc.OpenTerminal()
	if err != nil {
		return err
	}
	w.outputs = []*os.File{master}
	w.stdio = [3]*os.File{slave, slave, slave}
	if err := proc.EraseWholeCharacters(slave); err != nil {
		return err
	}
	device, err := proc.Pollable(master)
	if err != nil {
		return err
	}
	if err := j.terminal.Connect(device); err != nil {
		return err
	}
	if j.record().Interactive {
		w.feed, err = proc.Pollable(master)
	}
	return err
}

// withTerminalType names the screen's kind to an interactive command whose submitter had no
// terminal. Full-screen programs do not start without that.
func (j *job) withTerminalType(env []string) []string {
	if record := j.record(); !record.TTY || !record.Interactive || proc.Getenv(env, "TERM") != "" {
		return env
	}
	return task.MergeEnv(append(env, "TERM=xterm-256color"))
}

// terminalTap shows a terminal's output on the screen, and takes from it the \r that the terminal
// puts before each \n, so that a log reads the same with one as without. The terminal cannot just
// be told not to: on the screen, a full-screen program's bare \n keeps the column.
type terminalTap struct {
	server *terminal.Server
	master *os.File

	wasRaw     bool // at the last read, it added no \r
	heldReturn bool // the last read ended in one, and the next may start with its \n
	plain      []byte
}

// pass returns the output as the log is to have it, which is valid until the next call.
func (t *terminalTap) pass(data []byte) []byte {
	t.server.Show(data)
	// If the mode has changed since the last read, the data may be from before that.
	raw := !proc.AddsReturns(t.master)
	added := !raw || !t.wasRaw
	t.wasRaw = raw
	t.plain = t.plain[:0]
	if t.heldReturn && data[0] != '\n' {
		t.plain = append(t.plain, '\r')
	}
	t.heldReturn = false
	if !added {
		t.plain = append(t.plain, data...)
		return t.plain
	}
	data, t.heldReturn = bytes.CutSuffix(data, []byte("\r"))
	for line := range bytes.Lines(data) {
		text, ended := bytes.CutSuffix(line, []byte("\r\n"))
		t.plain = append(t.plain, text...)
		if ended {
			t.plain = append(t.plain, '\n')
		}
	}
	return t.plain
}

// rest is what pass has held back. A nil tap has nothing.
func (t *terminalTap) rest() []byte {
	if t == nil || !t.heldReturn {
		return nil
	}
	return []byte("\r")
}
