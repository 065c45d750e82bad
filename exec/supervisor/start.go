package supervisor

import (
	"errors"
	"io"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/textutil"
)

// input is what a command reads on stdin before any message: the stored file, or text.
type input struct {
	stored bool
	text   []byte
	aside  bool // it is no turn of the agent's, so it gets no message and gives no answer
}

// wiring is the descriptors between a supervisor and a command.
type wiring struct {
	stdio   [3]*os.File // the command's ends
	outputs []*os.File  // stdout, then stderr if that is separate
	feed    *os.File    // writes to its stdin, if the supervisor does that
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

func (j *job) start(args []textutil.Bytes, in input) (c *child, err error) {
	record, w := j.record(), &wiring{}
	defer func() {
		if closeAll(w.stdio[:]...); err != nil {
			closeAll(append(w.outputs, w.feed)...)
		}
	}()
	env, err := j.environment()
	if err != nil {
		return nil, err
	}
	if in, err = j.wire(w, in); err != nil {
		return nil, err
	}
	c = &child{announceAt: proc.Now().Uptime.Add(announceDelay)}
	if c.capture, err = j.newCapture(w.outputs); err != nil {
		return nil, err
	}
	if err = j.run.Root().Dir(record.Key()).Runtime().MarkLaunched(record.Run); err == nil {
		c.pid, err = j.site.launch(proc.Command{
			Args: textutil.Strings[string](args), Dir: j.dir, Env: env, Umask: record.Caller.Umask, Stdio: w.stdio, Terminal: record.TTY,
		}, c.capture)
	}
	if err != nil {
		c.capture.pipes.Close()
		return nil, err
	}
	process, _ := proc.Identify(c.pid)
	j.run.Started(process)
	if w.feed != nil {
		c.feeder = j.startFeeder(w.feed, in.text)
	}
	if in.aside {
		c.capture.stream.IgnoreAnswers()
	}
	c.capture.start(c.feeder)
	return c, nil
}

// wire connects the command's streams, and returns the input that is left to feed it.
func (j *job) wire(w *wiring, in input) (input, error) {
	record := j.record()
	if record.TTY {
		return in, w.openTerminal(record.Interactive)
	}
	if err := j.wireOutputs(w); err != nil {
		return in, err
	}
	if in.stored {
		file, err := j.run.Root().Dir(record.Key()).OpenStdin()
		if err != nil || !record.ReadsMessages() {
			w.stdio[0] = file
			return input{}, err
		}
		defer file.Close()
		if in.text, err = io.ReadAll(file); err != nil { // a prompt, so it is bounded
			return in, err
		}
	}
	var err error
	if in.text != nil || record.ReadsMessages() && !in.aside {
		w.stdio[0], w.feed, err = os.Pipe()
	}
	return in, err
}

// wireOutputs uses pipes, never the log itself: `echo >/dev/stderr` would truncate a file.
func (j *job) wireOutputs(w *wiring) (err error) {
	w.outputs = make([]*os.File, 1, 2)
	if proc.Here().Sandboxed() {
		w.outputs[0], w.stdio[1], err = j.run.Root().Dir(j.record().Key()).Runtime().OpenWitness()
	} else {
		w.outputs[0], w.stdio[1], err = proc.Pipe()
	}
	if w.stdio[2] = w.stdio[1]; err == nil && !j.record().MergeStderr {
		w.outputs = w.outputs[:2]
		w.outputs[1], w.stdio[2], err = proc.Pipe()
	}
	return err
}

const terminalRows, terminalColumns = 40, 120

func (w *wiring) openTerminal(interactive bool) error {
	master, terminal, err := pty.Open()
	if err != nil {
		return err
	}
	w.outputs, w.stdio = []*os.File{master}, [3]*os.File{terminal, terminal, terminal}
	if err := errors.Join(pty.Setsize(master, &pty.Winsize{Rows: terminalRows, Cols: terminalColumns}), proc.KeepNewlines(terminal)); err != nil || !interactive {
		return err
	}
	// A descriptor of its own, in the runtime's poller, so that a blocked write can be ended.
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
		w.feed = os.NewFile(uintptr(fd), "terminal")
	}
	return err
}
