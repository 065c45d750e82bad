package commands

import (
	"cmp"
	"context"

	"tasks/commands/mcp"
	"tasks/exec/request"
)

func (a *app) mcpVerb() *verb {
	return &verb{
		name: "mcp", group: groupAgents,
		summary: "Serve one owner's tasks as MCP tools, on stdin and stdout",
		details: "The tools are task_run, task_status, task_output, task_wait, task_cancel, task_message and task_resume.\n" +
			"Clients pass on little of their environment, so give --dir and --owner as flags. Tasks outlive the server.",
		example: "tasks mcp --owner reviewer",
		run:     a.runMCP,
	}
}

func (a *app) runMCP(ctx context.Context, _ []string) error {
	options, err := a.managerOptions()
	if err != nil {
		return err
	}
	var defaults request.Request
	if err := bindByDefault([]*request.Request{&defaults}); err != nil {
		return err
	}
	return mcp.Server{Options: options, BindPID: defaults.BindPID, Version: cmp.Or(thisBuild().Version, "devel")}.Serve(ctx, a.In, a.Out)
}
