package mcp

import (
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

type approveArguments struct {
	TaskID     string `json:"task_id" jsonschema:"A running task's id or name."`
	Deny       bool   `json:"deny,omitempty" jsonschema:"Refuse the request."`
	Always     bool   `json:"always,omitempty" jsonschema:"Let the agent do the like without asking again."`
	ApprovalID string `json:"approval_id,omitempty" jsonschema:"The id of the approval that you have read. By default the oldest is answered."`
}

func approveTool() tool {
	return newTool("task_approve",
		"Answer the approval that an agent task is waiting for, which task_status shows: let the agent do it, or with deny refuse. "+
			"A task cannot answer its own approvals or its ancestors'.",
		sdk.ToolAnnotations{Title: "Answer an approval"},
		func(c *call, in approveArguments) (*exec.Answered, error) {
			answer := task.Approved
			switch {
			case in.Deny && in.Always:
				return nil, fault.Invalidf("always cannot be used with deny")
			case in.Deny:
				answer = task.Denied
			case in.Always:
				answer = task.ApprovedAlways
			}
			return c.m.Inbox.Answer(in.TaskID, in.ApprovalID, answer, time.Now())
		})
}
