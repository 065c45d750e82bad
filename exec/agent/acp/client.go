// Package acp drives one process of an agent that speaks the Agent Client Protocol, and turns
// what it says into the same updates as any other worker's.
//
// One goroutine holds the conversation (conversation.go). The agent's output comes in through
// Feed (input.go), which hands responses and requests to the SDK (link.go), permissions to
// permission.go, and updates to reporter.go.
//
// Invariants:
//   - Lines take effect in the order in which they came, and a slow store holds the agent back.
//   - Nothing that the agent sends, or fails to read, grows memory past a stated limit.
//   - Cancel, Answer, AwaitsAnswer and Over never wait for the agent or for the store.
//   - The agent is offered neither the client's file system nor its terminals.
package acp

import (
	"context"
	"io"

	"tasks/exec/agent"
	"tasks/taskfs/task"
)

// Task is what a Client needs of the task that it serves. Any goroutine may call it.
type Task interface {
	// Apply stores an update after those before it.
	Apply(*task.WorkerUpdate)
	// NextMessage returns the prompt of the next turn, or false if there is to be none.
	NextMessage(ctx context.Context) (text string, ok bool)
	// Wake says that the answer of Over or of AwaitsAnswer has changed.
	Wake()
}

// Options says what conversation to hold.
type Options struct {
	Agent        *task.Agent
	Dir          string
	Prompt       string
	Conversation string // the session to continue, or empty for a new one
	Interactive  bool   // a turn that fails does not end it
}

// Client is the conversation with one process.
type Client struct {
	Options
	task      Task
	link      *link
	reporter  *reporter
	approvals *approvals

	ctx    context.Context // ends when the conversation is to end
	cancel context.CancelFunc
	over   chan struct{}
	// outcome belongs to the conversation until over is closed.
	outcome Outcome

	// These belong to the caller of Feed.
	lines   agent.LineSplitter
	aborted error // how the agent broke the protocol
}

// New returns a client for the agent that reads stdin. It can be fed at once, and says nothing
// until Start.
func New(stdin io.WriteCloser, t Task, options Options) *Client {
	c := &Client{
		Options:   options,
		task:      t,
		link:      newLink(stdin),
		reporter:  newReporter(t),
		approvals: &approvals{waiting: map[string]chan task.Answer{}},
		over:      make(chan struct{}),
	}
	c.lines = agent.LineSplitter{Limit: task.MaxEventBytes, TooLong: c.skipLongLine}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Start begins the conversation, and with it the agent's time to answer. It must come before Close.
func (c *Client) Start() {
	go func() {
		c.outcome = c.converse()
		c.cancel()
		c.link.close()
		close(c.over)
		c.task.Wake()
	}()
}

// Cancel asks the agent to end its turn, and starts no other.
func (c *Client) Cancel() { c.cancel() }

func (c *Client) ending() bool { return c.ctx.Err() != nil }

// Over reports whether the conversation has ended, and the agent's stdin with it.
func (c *Client) Over() bool {
	select {
	case <-c.over:
		return true
	default:
		return false
	}
}

// abort ends a conversation that cannot go on.
func (c *Client) abort(why error) {
	c.aborted = why
	c.link.end()
	c.cancel()
}

// Close is called at the end of the agent's output. It returns when nothing more will be stored.
func (c *Client) Close() Outcome {
	c.Feed([]byte("\n"))
	c.link.end()
	c.cancel()
	<-c.over
	c.approvals.serving.Wait()
	c.reporter.flush()
	if c.aborted != nil {
		return Outcome{report: failure(c.aborted.Error())}
	}
	return c.outcome
}
