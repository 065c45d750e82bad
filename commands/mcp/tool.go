package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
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
				return nil, err
			}
			return textutil.JSON(out)
		},
	}
}

// readArguments checks the names of a call's arguments, and decodes none of their values.
// Its errors are worded so that a model can mend them.
func readArguments(schema *jsonschema.Schema, arguments json.RawMessage) (map[string]gjson.Result, error) {
	object := gjson.ParseBytes(arguments) // the SDK has checked the syntax
	if object.Type != gjson.Null && !object.IsObject() {
		return nil, fault.Invalidf("the arguments must be an object")
	}
	given := map[string]gjson.Result{}
	if object.IsObject() {
		for name, value := range object.ForEach {
			if schema.Properties[name.Str] == nil {
				return nil, fault.Invalidf("unknown argument %s", textutil.Quote(name.Str)).Hintf("the arguments are %s", strings.Join(schema.PropertyOrder, ", "))
			}
			given[name.Str] = value
		}
	}
	for _, name := range schema.Required {
		if given[name].Type == gjson.Null {
			return nil, fault.Invalidf("%s is required", name)
		}
	}
	return given, nil
}

// mostValues bounds an array or an object. It lets a wait name every task of a batch.
const mostValues = task.MaxBatchTasks

// decode reads a call's arguments into a struct.
func decode[In any](schema *jsonschema.Schema, arguments json.RawMessage) (In, error) {
	var in In
	given, err := readArguments(schema, arguments)
	if err != nil {
		return in, err
	}
	// Of a repeated name only the last is counted, so only the last may be decoded.
	counted := map[string]json.RawMessage{}
	for name, value := range given {
		if option.Exceeds(value, mostValues) {
			return in, fault.Invalidf("%s takes at most %d values", name, mostValues)
		}
		counted[name] = textutil.PlainNumber(json.RawMessage(value.Raw)) // to JSON Schema, 1.0 is an integer
	}
	object, err := json.Marshal(counted)
	if err != nil {
		return in, err
	}
	err = json.Unmarshal(object, &in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, errWrongType(mismatch.Field, mismatch.Value)
	}
	return in, err
}

func errWrongType(name, jsonType string) error {
	return fault.Invalidf("%s holds a JSON %s, which its schema does not allow there", name, jsonType)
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

// setCount copies an optional argument, which may not be negative.
func setCount[N ~int | ~int64](name string, given, into *N) error {
	switch {
	case given == nil:
	case *given < 0:
		return fault.Invalidf("%s must not be negative", name)
	default:
		*into = *given
	}
	return nil
}
