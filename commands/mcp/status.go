package mcp

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
)

type statusArguments struct {
	TaskID string `json:"task_id,omitempty" jsonschema:"A task's id or name, or @ for the newest. Leave it out to list your tasks."`
	setArguments
	Limit *int `json:"limit,omitempty" jsonschema:"List this many besides the running ones (default 50)."`
}

// taskOrList encodes as whichever of the two is set.
type taskOrList struct {
	*exec.Task
	*exec.List
}

func statusTool() tool {
	t := newTool("task_status",
		"Show one task: its status, its progress and, once it has finished, its result. With no task_id, list the running tasks and the newest others.",
		sdk.ToolAnnotations{Title: "Show or list tasks", ReadOnlyHint: true, OpenWorldHint: new(false)},
		func(c *call, in statusArguments) (out taskOrList, err error) {
			if strings.TrimSpace(in.TaskID) != "" {
				out.Task, err = c.m.Status(in.TaskID)
			} else {
				out.List, err = list(c.m, in)
			}
			return out, err
		})
	t.outputs = []*jsonschema.Schema{outputSchemaOf[exec.Task](), outputSchemaOf[exec.List]()}
	return t
}

func list(m *exec.Manager, in statusArguments) (*exec.List, error) {
	selection, err := in.selection()
	if err != nil {
		return nil, err
	}
	filter := exec.Filter{Selector: selection.Selector, Limit: exec.DefaultLimit}
	if err := setCount("limit", in.Limit, &filter.Limit); err != nil {
		return nil, err
	}
	return m.Lists.List(filter)
}
