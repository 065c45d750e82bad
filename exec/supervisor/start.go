package supervisor

import (
	"io"
	"os"

	"tasks/exec/proc"
	"tasks/exec/worktree"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// input is what a command reads on stdin before any message: the stored file, or text.
type input struct {
	stored bool
	text   []byte
	noTurn bool // it only tends the conversation, so it gets no message and gives no answer
}

// wiring is the descriptors between a supervisor and a command.
type wiring struct {
	stdio   [3]*os.File // the command's ends
	outputs []*os.File  // stdout, then stderr if that is separate
	feed    *os.File    // writes to its stdin, if the supervisor does that
	held    *os.File    // keeps its stdin open, if nothing writes to that
}

// closeAll is for pipes and terminals, whose closing loses nothing. A file may be nil.
func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

func (j *job) start(args []textutil.Bytes, in input) (*command, error) {
	w := &wiring{}
	c, err := j.startWired(w, args, in)
	closeAll(w.stdio[:]...)
	if err != nil {
		closeAll(w.outputs...)
		closeAll(w.feed, w.held)
		j.disconnectTerminal()
	}
	return c, err
}

func (j *job) startWired(w *wiring, args []textutil.Bytes, in input) (*command, error) {
	env, err := j.environment()
	if err != nil {
		return nil, err
	}
	in, err = j.wire(w, in)
	if err != nil {
		return nil, err
	}
	capture, err := j.newCapture(w.outputs)
	if err != nil {
		return nil, err
	}
	pid, err := j.launch(args, env, w.stdio)
	if err != nil {
		capture.pipes.Close()
		return nil, err
	}
	c := &command{child: child{pid: pid, storePIDAt: proc.Now().Uptime.Add(storePIDDelay)}, capture: capture, heldStdin: w.held}
	if j.record().Agent.SpeaksACP() {
		c.conversation = j.newConversation(w.feed, in.text)
		capture.listener = c.conversation.client.Feed
	} else if w.feed != nil {
		c.feeder = j.startFeeder(w.feed, in.text, capture.stream)
	}
	if in.noTurn {
		capture.stream.IgnoreAnswers()
	}
	capture.start(c.feeder)
	return c, nil
}

// launch gives up the proof that the command never started, and forks.
func (j *job) launch(args []textutil.Bytes, env []string, stdio [3]*os.File) (pid int, err error) {
	record := j.record()
	if err := j.run.Dir().Runtime().MarkLaunched(record.Run); err != nil {
		return 0, err
	}
	listeners := proc.ListenerIDs() // before the command can add its own
	pid, err = j.driver.Launch(proc.Command{
		Args: textutil.Strings[string](args), Dir: j.dir, Env: env,
		Umask: record.Caller.Umask, Nice: record.Nice, Stdio: stdio, Terminal: record.TTY,
	})
	if err != nil {
		return 0, err
	}
	process, _ := proc.Identify(pid) // it cannot vanish before it is reaped
	j.run.Started(process, listeners)
	return pid, nil
}

func (j *job) environment() ([]string, error) {
	env, err := j.run.Environment(j.dir)
	if j.record().Worktree != nil {
		env = worktree.CleanEnv(env)
	}
	if j.record().IsService() { // first, so that any other setting of it wins
		env = task.MergeEnv(append([]string{"PYTHONUNBUFFERED=1"}, env...))
	}
	return j.withTerminalType(env), err
}

// wire connects the command's streams, and returns the input that is left to feed it.
func (j *job) wire(w *wiring, in input) (input, error) {
	record := j.record()
	if record.TTY {
		return in, j.wireTerminal(w)
	}
	if err := j.wireOutputs(w); err != nil {
		return in, err
	}
	if in.stored {
		file, err := j.run.Dir().OpenStdin()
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
	if in.text != nil || record.ReadsMessages() && !in.noTurn {
		w.stdio[0], w.feed, err = os.Pipe()
	} else if record.IsService() { // some watchers quit when their input ends
		w.stdio[0], w.held, err = os.Pipe()
	}
	return in, err
}

// wireOutputs uses pipes, never the log itself: `echo >/dev/stderr` would truncate a file.
func (j *job) wireOutputs(w *wiring) (err error) {
	w.outputs = make([]*os.File, 1, 2)
	if proc.Here().Sandboxed() {
		w.outputs[0], w.stdio[1], err = j.run.Dir().Runtime().OpenWitness()
	} else {
		w.outputs[0], w.stdio[1], err = proc.Pipe()
	}
	w.stdio[2] = w.stdio[1]
	if err == nil && !j.record().MergeStderr {
		w.outputs = w.outputs[:2]
		w.outputs[1], w.stdio[2], err = proc.Pipe()
	}
	return err
}
