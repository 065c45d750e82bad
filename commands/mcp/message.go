package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/taskfs/fault"
)

type messageArguments struct {
	TaskID string  `json:"task_id" jsonschema:"A running task's id or name."`
	Text   *string `json:"text,omitempty" jsonschema:"The message, of 64 KiB at most. Required unless eof or keys is given."`
	EOF    bool    `json:"eof,omitempty" jsonschema:"Then close an interactive task's stdin."`
	Keys   *string `json:"keys,omitempty" jsonschema:"Instead, press keys at a tty task's terminal, named as in tmux: Down Down Enter, C-c, Escape, F5."`
}

func messageTool() tool {
	return newTool("task_message",
		"Send a message to a running task: a line on an interactive command's stdin, or more instructions for an agent. For a finished task use task_resume.",
		sdk.ToolAnnotations{Title: "Message a task"},
		func(c *call, in messageArguments) (*exec.Receipt, error) {
			if in.Keys != nil && (in.Text != nil || in.EOF) {
				return nil, fault.Invalidf("keys cannot be used with text or eof")
			}
			if in.Keys != nil {
				ctx, release := c.within(nil)
				defer release()
				return c.m.Terminals.Press(ctx, in.TaskID, *in.Keys)
			}
			if in.Text == nil && !in.EOF {
				return nil, fault.Invalidf("text is required, unless eof is true or keys are given")
			}
			return c.m.Inbox.Send(in.TaskID, in.Text, in.EOF)
		})
}
