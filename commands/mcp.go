package commands

import (
	"context"

	"tasks/commands/cli"
	"tasks/commands/mcp"
	"tasks/exec/output"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/units"
)

func mcpVerb(e *env) *cli.Verb {
	pageSize := units.Size(output.PageBytes)
	return &cli.Verb{
		Name: "mcp", Group: groupAgents,
		Flags: option.Set{
			{Name: "page-size", Arg: "SIZE", Usage: "how much task_output returns by default (default 64KiB)", Value: option.Parsed(option.KindSize, &pageSize, parsePageSize)},
		},
		Summary: "Serve one owner's tasks as MCP tools, on stdin and stdout",
		Details: "The tools are task_run, task_status, task_output, task_wait, task_cancel, task_message, task_resume and\n" +
			"task_approve.\n" +
			"Clients pass on little of their environment, so give --dir and --owner as flags. Tasks outlive the server.",
		Example: "tasks mcp --owner reviewer",
		Run:     func(ctx context.Context, _ []string) error { return serveMCP(ctx, e, pageSize) },
	}
}

func parsePageSize(text string) (units.Size, error) {
	size, err := units.ParseSize(text)
	if err == nil && (size < 1 || size > mcp.LargestPage) {
		return 0, fault.Invalidf("a page is from 1 byte to %s", units.Size(mcp.LargestPage))
	}
	return size, err
}

func serveMCP(ctx context.Context, e *env, pageSize units.Size) error {
	options, err := e.managerOptions()
	if err != nil {
		return err
	}
	bindPID, err := request.DefaultBindPID()
	if err != nil {
		return err
	}
	server := mcp.Server{Options: options, BindPID: bindPID, PageSize: pageSize, Version: thisBuild().versionName()}
	return server.Serve(ctx, e.In, e.Out)
}
