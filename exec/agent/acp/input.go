package acp

import (
	"bytes"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

const (
	// maxValues bounds the values in a message: decoded, each takes many times the room of its JSON.
	maxValues = 100_000
	// methodWithin is how near the start of a line its method is looked for, when it cannot be decoded.
	methodWithin = 256
)

// Feed takes more of the agent's stdout. One goroutine calls it, and then Close.
func (c *Client) Feed(data []byte) {
	c.lines.Feed(data, func(line []byte) {
		line = bytes.TrimLeft(line, "\ufeff \t")
		if c.aborted == nil && bytes.HasPrefix(line, []byte("{")) {
			c.receive(line)
		}
	})
	c.reporter.flush()
}

func (c *Client) skipLongLine(start []byte) {
	if c.aborted == nil {
		c.skip(start, fmt.Errorf("the agent sent a line longer than %s", units.Size(task.MaxEventBytes)))
	}
}

// skip passes over a line that is past a limit. An update can be spared. Anything else may be
// what one side is waiting for, so the conversation cannot go on.
func (c *Client) skip(line []byte, why error) {
	start := line[:min(len(line), methodWithin)]
	if bytes.Contains(start, []byte(`"`+sdk.ClientMethodSessionUpdate+`"`)) {
		c.reporter.dropUpdate()
	} else {
		c.abort(why)
	}
}

// receive acts on one line. What is not JSON-RPC is left to the log.
func (c *Client) receive(line []byte) {
	clean, err := task.CleanJSON(line)
	if err != nil {
		return
	}
	if task.CountValues(clean) > maxValues {
		c.skip(line, fmt.Errorf("the agent sent a message of more than %d values", maxValues))
		return
	}
	m, _ := task.DecodePayload[message](clean) // it is an object, so at worst some fields are empty
	hasID := len(m.ID) > 0 && string(m.ID) != "null"
	switch {
	case hasID && m.Method == "":
		c.link.receiveResponse(m)
	case hasID:
		if err := c.link.receiveRequest(m, c.serve); err != nil {
			c.abort(err)
		}
	case m.Method == sdk.ClientMethodSessionUpdate:
		c.reporter.sessionUpdate(m.Params)
	case m.Method == sdk.ProtocolMethodCancelRequest:
		c.link.pass(message{Method: m.Method, Params: m.Params})
	}
}
