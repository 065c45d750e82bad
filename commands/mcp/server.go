// Package mcp serves the manager to a model, as Model Context Protocol tools.
//
// Invariants:
//   - A tool parses, calls the manager, and answers with the JSON of the matching verb.
//   - Every call reconciles the root first, as every invocation of the command line does.
//   - A tool's failure is a result with isError, never an error of the protocol.
//   - No call waits for longer than its client would (longestWait), unless it has become a job.
package mcp

import (
	"bytes"
	"context"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Server is the tools of one owner in one root.
type Server struct {
	Options  exec.Options
	BindPID  int // the process that new tasks are tied to, or 0
	Version  string
	PageSize units.Size // the default of task_output's max_bytes
}

const instructions = "Runs commands and other agents in the background. task_run returns a task_id at once; " +
	"task_wait blocks until the task ends, and task_output reads what it printed. " +
	"Tasks outlive this server, so stop with task_cancel those that you no longer need."

// longestRequest leaves room for the longest prompt, with every byte of it escaped.
const longestRequest = 8 * task.MaxPromptBytes

// Serve answers the requests on in until it ends.
func (s Server) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	s.Options.Requester = task.ByMCP
	// A root that is refused should stop the server from starting, where a person will see it.
	if _, err := exec.OpenUnreconciled(s.Options); err != nil {
		return err
	}
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}
	capabilities.AddExtension(tasksExtension, nil)
	server := sdk.NewServer(&sdk.Implementation{Name: "tasks", Version: s.Version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: capabilities,
	})
	for _, t := range s.tools() {
		definition := t.Tool
		definition.InputSchema = t.input
		definition.OutputSchema = orFailure(t.outputs)
		server.AddTool(&definition, s.handler(t))
	}
	if err := addTasksExtension(server); err != nil {
		return err
	}
	server.AddReceivingMiddleware(markCancelled)
	if err := server.Run(ctx, &sdk.IOTransport{Reader: in, Writer: dropCancelled{out}, MaxLineLength: longestRequest}); err != nil {
		return fault.Invalidf("the MCP session broke off: %w", err)
	}
	return nil
}

func (s Server) tools() []tool {
	return []tool{s.runTool(), statusTool(), s.outputTool(), waitTool(), cancelTool(), messageTool(), s.resumeTool(), approveTool()}
}

func (s Server) handler(t tool) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		options := s.Options
		if j := jobOf(ctx); j != nil {
			options.Postpone = j.whenFetched
		}
		m, err := exec.Open(options)
		if err != nil {
			return failure(err), nil
		}
		document, err := t.answer(&call{ctx, m, request})
		if err != nil {
			return failure(err), nil
		}
		return &sdk.CallToolResult{Content: asText(document), StructuredContent: document}, nil
	}
}

// failure has only text, which fits every output schema for a client that parses it.
func failure(err error) *sdk.CallToolResult {
	document := bytes.TrimSpace(exec.ErrorJSON(err))
	return &sdk.CallToolResult{Content: asText(document), IsError: true}
}

func asText(document []byte) []sdk.Content {
	return []sdk.Content{&sdk.TextContent{Text: string(document)}}
}
