package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/taskfs/units"
)

type cancelArguments struct {
	TaskID   *string   `json:"task_id,omitempty" jsonschema:"A task's id or name. Required unless tasks are selected."`
	Grace    *duration `json:"grace,omitempty" jsonschema:"The time between TERM and KILL, such as 2s, instead of the task's own (10s)."`
	Force    bool      `json:"force,omitempty" jsonschema:"KILL at once."`
	IfActive bool      `json:"if_active,omitempty" jsonschema:"A task that has already finished is no error."`
	DryRun   bool      `json:"dry_run,omitempty" jsonschema:"Only list the tasks that would be stopped."`
	setArguments
}

func cancelTool() tool {
	return newTool("task_cancel",
		"Stop a task or the selected tasks, their descendants and every process that they started. Their output is kept. "+
			"It returns when they are gone, or after 50 seconds if a long grace is still running.",
		sdk.ToolAnnotations{Title: "Cancel a task", IdempotentHint: true, OpenWorldHint: new(false)},
		func(c *call, in cancelArguments) (*exec.Cancellation, error) {
			selection, err := in.targets(optional(in.TaskID)...)
			if err != nil {
				return nil, err
			}
			if selection.IsBlank() {
				return nil, errNoTask()
			}
			options := exec.CancelOptions{DryRun: in.DryRun, Grace: in.Grace.or(units.Unset), IfActive: in.IfActive}
			if in.Force {
				options.Grace = 0
			}
			ctx, release := c.within(nil)
			defer release()
			done, err := c.m.Cancel(ctx, selection, options)
			if timedOut(err) { // the request is stored, and the supervisor will see it through
				return done, nil
			}
			if err != nil && done.Cancelled {
				return nil, exec.Partly(done, err)
			}
			return done, err
		})
}
