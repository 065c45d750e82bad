package commands

import (
	"cmp"
	"context"

	"tasks/commands/cli"
	"tasks/commands/mcp"
	"tasks/exec/request"
)

func mcpVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "mcp", Group: groupAgents,
		Summary: "Serve one owner's tasks as MCP tools, on stdin and stdout",
		Details: "The tools are task_run, task_status, task_output, task_wait, task_cancel, task_message, task_resume and\n" +
			"task_approve.\n" +
			"Clients pass on little of their environment, so give --dir and --owner as flags. Tasks outlive the server.",
		Example: "tasks mcp --owner reviewer",
		Run:     func(ctx context.Context, _ []string) error { return serveMCP(ctx, e) },
	}
}

func serveMCP(ctx context.Context, e *env) error {
	options, err := e.managerOptions()
	if err != nil {
		return err
	}
	bindPID, err := request.DefaultBindPID()
	if err != nil {
		return err
	}
	server := mcp.Server{Options: options, BindPID: bindPID, Version: cmp.Or(thisBuild().Version, "devel")}
	return server.Serve(ctx, e.In, e.Out)
}
