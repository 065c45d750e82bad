package supervisor

import (
	"os"
	"time"

	"tasks/exec/agent"
	"tasks/exec/engine"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// feeder writes to a command's stdin: a prompt, then messages. A message is delivered
// when all of it is in the pipe. A nil feeder does nothing.
type feeder struct {
	pipe   *os.File
	worker engine.WorkerIO
	spec   task.Spec
	stream *agent.Stream // nil unless the task is an agent

	inbox, turnEnd chan struct{}
	quit, done     chan struct{}
}

func (j *job) startFeeder(pipe *os.File, prompt []byte, stream *agent.Stream) *feeder {
	f := &feeder{
		pipe: pipe, stream: stream, worker: j.run.WorkerIO(), spec: j.record().Spec,
		inbox: make(chan struct{}, 1), turnEnd: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}),
	}
	go func() {
		defer close(f.done)
		defer pipe.Close()
		if prompt != nil && f.spec.ReadsMessages() {
			prompt = agent.Line(f.spec.Agent, string(prompt))
		}
		if _, err := pipe.Write(prompt); err == nil && f.spec.ReadsMessages() {
			f.serve()
		}
	}()
	return f
}

func (f *feeder) serve() {
	for f.deliver() {
		select {
		case <-f.quit:
			return
		case <-f.inbox:
		case <-f.turnEnd:
			// An agent that reads messages exits only at the end of its input.
			if !f.spec.Interactive && f.worker.CloseInbox() {
				return
			}
		}
	}
}

// deliver writes the waiting messages, and reports whether more may follow.
func (f *feeder) deliver() bool {
	waiting, closed := f.worker.Undelivered()
	for _, message := range waiting {
		select {
		case <-f.turnEnd: // this message starts another turn
		default:
		}
		f.stream.Sent(string(message.Text))
		line := agent.Line(f.spec.Agent, string(message.Text))
		if message.EOF {
			line = nil
		} else if f.spec.TTY {
			line = keystrokes(f.pipe, line)
		}
		if f.spec.Agent != nil && !message.EOF {
			// Before the write, or it could undo the end of the turn that the message starts.
			f.worker.Apply(task.WorkerUpdate{Prompted: true})
		}
		if _, err := f.pipe.Write(line); err != nil {
			return false
		}
		f.worker.MarkDelivered(message)
	}
	if closed && f.spec.TTY {
		typeEnd(f.pipe, f.quit)
	}
	return !closed
}

func (f *feeder) checkInbox() {
	if f != nil {
		ipc.Nudge(f.inbox)
	}
}

func (f *feeder) turnEnded() {
	if f != nil {
		ipc.Nudge(f.turnEnd)
	}
}

// stop ends a write that is blocked, and returns once what was delivered is noted.
func (f *feeder) stop() {
	if f != nil {
		close(f.quit)
		_ = f.pipe.SetWriteDeadline(time.Unix(1, 0)) // fails only once the pipe is closed
		<-f.done
	}
}
