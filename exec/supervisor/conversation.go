package supervisor

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/agent"
	"tasks/exec/agent/acp"
	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// conversation joins a task to the client that drives its ACP agent, and takes the place of the
// feeder and the stream. It implements acp.Task. A nil conversation does nothing.
type conversation struct {
	client      *acp.Client
	worker      engine.WorkerIO
	pacer       *agent.Pacer
	loop        *eventLoop
	interactive bool
	inbox       chan struct{}

	// These belong to the event loop.
	signalAt  task.Uptime // when to signal an agent that stays after the conversation; 0 before its end
	dismissed bool        // it has had TERM
}

// exitTimeout is how long an agent has to exit once its stdin is closed.
const exitTimeout = units.Duration(3 * time.Second)

func (j *job) newConversation(stdin *os.File, prompt []byte) *conversation {
	record := j.record()
	c := &conversation{worker: j.run.WorkerIO(), loop: j.loop, interactive: record.Interactive, inbox: make(chan struct{}, 1)}
	c.pacer = agent.NewPacer(c.worker.Apply)
	options := acp.Options{Agent: record.Agent, Dir: j.dir, Prompt: string(prompt), Interactive: record.Interactive}
	if record.ResumedFrom != "" { // any other task starts afresh at each attempt
		options.Conversation = record.Worker.Conversation
	}
	c.client = acp.New(stdin, c, options)
	return c
}

func (c *conversation) start() {
	if c != nil {
		c.client.Start()
	}
}

func (c *conversation) Apply(update *task.WorkerUpdate) { c.pacer.Add(*update) }

func (c *conversation) Wake() { c.loop.Wake() }

// NextMessage waits for a message only if the task is interactive. A message is delivered when
// its turn begins.
func (c *conversation) NextMessage(ctx context.Context) (text string, ok bool) {
	for ctx.Err() == nil {
		waiting, closed := c.worker.Undelivered()
		switch {
		case len(waiting) > 0:
			// First, or for a moment the task would be idle with no message waiting.
			c.Apply(&task.WorkerUpdate{Activity: &task.Activity{Kind: task.ActivityMessage}})
			c.worker.MarkDelivered(waiting[0])
			return string(waiting[0].Text), !waiting[0].EOF
		case closed || !c.interactive && c.worker.CloseInbox():
			return "", false
		case c.interactive:
			select {
			case <-c.inbox:
			case <-ctx.Done():
			}
		}
	}
	return "", false
}

// notify passes on the messages and answers that callers have stored.
func (c *conversation) notify(record *task.Record) {
	if c != nil {
		ipc.Nudge(c.inbox)
		c.client.Answer(record.Worker.Approvals)
	}
}

func (c *conversation) awaitsAnswer() bool { return c != nil && c.client.AwaitsAnswer() }

// exitDue is when the agent will have outstayed its conversation, or 0 while that goes on.
func (c *conversation) exitDue() task.Uptime {
	if c == nil {
		return 0
	}
	if c.signalAt == 0 && c.client.Over() {
		c.signalAt = proc.Now().Uptime.Add(exitTimeout)
	}
	return c.signalAt
}

// dismiss ends an agent that ignores the end of its stdin: with TERM, and after the grace with KILL.
func (j *job) dismiss(c *conversation) {
	signal, wait := unix.SIGTERM, j.record().Grace
	if c.dismissed {
		signal, wait = unix.SIGKILL, exitTimeout
	}
	j.driver.Signal(signal)
	c.dismissed = true
	c.signalAt = proc.Now().Uptime.Add(wait)
}

// cancelTurn asks a stopping task's agent, through the protocol, to end its turn and exit. It waits
// for half of the grace at most, which leaves the rest to TERM.
func (j *job) cancelTurn(c *command) {
	if c.conversation == nil || c.exit != nil {
		return
	}
	c.conversation.client.Cancel()
	asked := proc.Now().Uptime
	for c.exit == nil && !j.record().Run.Paused {
		until := asked + (j.record().Run.KillAt-asked)/2 // a later stop may hasten the KILL
		if due := c.conversation.exitDue(); due != 0 {
			until = min(until, due)
		}
		if proc.Now().Uptime >= until {
			return
		}
		j.loop.Await(until)
	}
}

// finish adds to a command's ending how its conversation went, once all its output has been read.
func (c *conversation) finish(end task.Ending) task.Ending {
	if c == nil {
		return end
	}
	outcome := c.client.Close()
	c.pacer.Flush()
	return outcome.Judge(end)
}
