package mcp

import (
	"context"
	"encoding/json"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// tool is a definition, and the function that answers it with a JSON document.
type tool struct {
	sdk.Tool // without its schemas
	input    *jsonschema.Schema
	outputs  []*jsonschema.Schema // the documents that it may answer with
	answer   func(*call) (json.RawMessage, error)
}

// call is one use of a tool.
type call struct {
	ctx     context.Context
	m       *exec.Manager
	request *sdk.CallToolRequest
}

// newTool derives both schemas from a handler's types. The SDK has its own way to do that,
// but it passes results through float64, which would round a worker's large integers.
func newTool[In, Out any](name, description string, hints sdk.ToolAnnotations, handle func(*call, In) (Out, error)) tool {
	input := schemaOf[In]()
	return tool{
		Tool:    sdk.Tool{Name: name, Description: description, Annotations: &hints},
		input:   input,
		outputs: []*jsonschema.Schema{outputSchemaOf[Out]()},
		answer: func(c *call) (json.RawMessage, error) {
			in, err := decode[In](input, c.request.Params.Arguments)
			if err != nil {
				return nil, err
			}
			out, err := handle(c, in)
			if err != nil {
				return nil, namingArguments(input, err)
			}
			return textutil.JSON(out)
		},
	}
}

// longestWait is safely below the 60 seconds after which clients give up on a request.
const longestWait = units.Duration(50 * time.Second)

// within bounds a wait by a timeout that may not have been given, and by longestWait.
func (c *call) within(timeout *duration) (context.Context, context.CancelFunc) {
	return exec.WithTimeout(c.ctx, min(timeout.or(longestWait), longestWait))
}

func timedOut(err error) bool { return fault.CodeOf(err) == fault.Timeout }
