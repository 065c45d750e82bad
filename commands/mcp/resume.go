package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/taskfs/task"
)

type resumeArguments struct {
	TaskID  string    `json:"task_id" jsonschema:"The finished task to continue."`
	Text    string    `json:"text,omitempty" jsonschema:"An agent's next prompt, or a command's first message."`
	ID      *string   `json:"id,omitempty" jsonschema:"An id of your choice for the new task. The same id again returns that task and starts nothing, so the call is safe to retry."`
	Timeout *duration `json:"timeout,omitempty" jsonschema:"The new task's deadline, such as 10m, instead of the earlier one's."`
}

func (s Server) resumeTool() tool {
	return newTool("task_resume",
		"Continue a finished task as a new one, with a fresh deadline, the same conversation and the same scratch directory. Returns the new task.",
		sdk.ToolAnnotations{Title: "Resume a task"},
		func(c *call, in resumeArguments) (*exec.Admission, error) {
			req, err := c.m.Resume(in.TaskID, in.Text)
			if err != nil {
				return nil, err
			}
			req.Timeout = in.Timeout.or(req.Timeout)
			if in.ID != nil {
				// A blank id would pass for none, and a retry would then start a second task.
				if err := task.CheckID(*in.ID); err != nil {
					return nil, err
				}
				req.ID = *in.ID
			}
			return s.submit(c, req)
		})
}
