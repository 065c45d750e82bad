package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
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
	sdk.Tool
	answer func(*call) (json.RawMessage, error)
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
		Tool: sdk.Tool{Name: name, Description: description, Annotations: &hints, InputSchema: input, OutputSchema: outputSchemaOf[Out]()},
		answer: func(c *call) (json.RawMessage, error) {
			in, err := decode[In](input, c.request.Params.Arguments)
			if err != nil {
				return nil, err
			}
			out, err := handle(c, in)
			if err != nil {
				return nil, err
			}
			return encode(out)
		},
	}
}

func encode[T any](document T) (json.RawMessage, error) {
	line, err := textutil.JSONLine(document)
	return bytes.TrimSpace(line), err
}

// decode reads a call's arguments, and words what is wrong with them so that a model can mend it.
func decode[In any](schema *jsonschema.Schema, arguments json.RawMessage) (in In, err error) {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(arguments, &given) != nil {
		return in, fault.Invalidf("the arguments must be an object")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Properties[name] == nil {
			return in, fault.Invalidf("unknown argument %s", textutil.Quote(name)).Hintf("the arguments are %s", strings.Join(schema.PropertyOrder, ", "))
		}
	}
	for _, name := range schema.Required {
		if value, ok := given[name]; !ok || string(value) == "null" {
			return in, fault.Invalidf("%s is required", name)
		}
	}
	err = json.Unmarshal(arguments, &in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, fault.Invalidf("%s holds a JSON %s, which its schema does not allow there", mismatch.Field, mismatch.Value)
	}
	return in, err
}

// duration is written as on the command line. A JSON number is seconds, as a bare one is there.
type duration units.Duration

// UnmarshalJSON implements json.Unmarshaler.
func (d *duration) UnmarshalJSON(data []byte) error {
	return (*units.Duration)(d).UnmarshalText(bytes.Trim(data, `"`))
}

// or is the duration if it was given, and otherwise fallback.
func (d *duration) or(fallback units.Duration) units.Duration {
	if d == nil {
		return fallback
	}
	return units.Duration(*d)
}

// longestWait is safely below the 60 seconds after which clients give up on a request.
const longestWait = units.Duration(50 * time.Second)

// within bounds a wait by a timeout that may not have been given, and by longestWait.
func (c *call) within(timeout *duration) (context.Context, context.CancelFunc) {
	return exec.WithTimeout(c.ctx, min(timeout.or(longestWait), longestWait))
}

func timedOut(err error) bool { return fault.CodeOf(err) == fault.Timeout }

// count puts an argument that may not have been given, and may not be negative, in its place.
func count[N ~int | ~int64](name string, given, into *N) error {
	switch {
	case given == nil:
	case *given < 0:
		return fault.Invalidf("%s must not be negative", name)
	default:
		*into = *given
	}
	return nil
}
