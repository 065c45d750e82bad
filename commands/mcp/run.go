package mcp

import (
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// runTool takes its arguments, besides the command, from the table of task options.
func (s Server) runTool() tool {
	input := runSchema()
	return tool{
		Tool: sdk.Tool{
			Name:        "task_run",
			Description: "Start a command, or an agent with a prompt, in the background. Returns the task at once, with its task_id.",
			Annotations: &sdk.ToolAnnotations{Title: "Run a task"},
		},
		input:   input,
		outputs: []*jsonschema.Schema{outputSchemaOf[*exec.Admission]()},
		answer: func(c *call) (json.RawMessage, error) {
			given, err := readArguments(input, c.request.Params.Arguments)
			if err != nil {
				return nil, err
			}
			req, err := decodeRequest(input, given)
			if err != nil {
				return nil, err
			}
			admission, err := s.submit(c, req)
			if err != nil {
				return nil, err
			}
			return textutil.JSON(admission)
		},
	}
}

// taskOptions may read regular files only: the server's stdin carries the protocol.
func taskOptions(r *request.Request) option.Set {
	return request.Options(r, request.Files{RegularOnly: true})
}

func argumentName(optionName string) string { return strings.ReplaceAll(optionName, "-", "_") }

func runSchema() *jsonschema.Schema {
	schema := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // false
	}
	add := func(name string, kind option.Kind, description string) {
		property := schemaOfKind(kind)
		property.Description = strings.TrimSpace(description + " " + property.Description)
		schema.Properties[name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, name)
	}
	add("command", option.KindList, `The program and its arguments, run with no shell. For a shell line use ["sh","-c",LINE]. `+
		"With agent claude, codex or gemini it is optional, and holds further arguments for the agent.")
	for _, o := range taskOptions(new(request.Request)) {
		sentence := strings.ToUpper(o.Usage[:1]) + o.Usage[1:] + "."
		add(argumentName(o.Name), o.Kind, strings.TrimSpace(sentence+" "+o.Details))
		for _, alias := range o.Aliases {
			add(argumentName(alias), o.Kind, "Another name for "+argumentName(o.Name)+".")
		}
	}
	return schema
}

func schemaOfKind(kind option.Kind) *jsonschema.Schema {
	text := &jsonschema.Schema{Type: "string"}
	switch kind {
	case option.KindSwitch:
		return &jsonschema.Schema{Type: "boolean"}
	case option.KindNumber:
		return &jsonschema.Schema{Type: "integer"}
	case option.KindDuration:
		return &jsonschema.Schema{Types: []string{"string", "number"}, Description: "Seconds, or text such as 90s or 1h30m."}
	case option.KindSize:
		return &jsonschema.Schema{Types: []string{"string", "integer"}, Description: "Bytes, or text such as 10MiB."}
	case option.KindList:
		return &jsonschema.Schema{Type: "array", Items: text}
	case option.KindMap:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: text}
	default:
		return text
	}
}

func decodeRequest(schema *jsonschema.Schema, given map[string]gjson.Result) (*request.Request, error) {
	r := request.New()
	if err := decodeCommand(&r, given["command"]); err != nil {
		return nil, err
	}
	options := taskOptions(&r)
	for _, name := range schema.PropertyOrder {
		o := options.Find(option.NameOfKey(name))
		if o == nil || isLeftEmpty(o, given[name]) {
			continue
		}
		if err := o.AssignJSON(name, name, given[name]); err != nil {
			return nil, err
		}
	}
	if len(r.Command) == 0 && r.AgentName == "" {
		return nil, fault.Invalidf("command is required, unless an agent is given").Hintf(`it is an array, such as ["make","test"]`)
	}
	if err := options.CheckExclusions(); err != nil {
		return nil, err
	}
	return &r, nil
}

func decodeCommand(r *request.Request, value gjson.Result) error {
	switch {
	case value.Type == gjson.Null:
		return nil
	case value.IsArray():
		return r.SetCommand(value)
	case value.IsObject():
		return errWrongType("command", "object")
	case value.IsBool():
		return errWrongType("command", "bool")
	}
	return errWrongType("command", strings.ToLower(value.Type.String()))
}

// isLeftEmpty reports whether a model wrote "" for an argument that it has no use for. An
// empty id is still refused, or a retry would start a second task, and an empty prompt is one.
func isLeftEmpty(o *option.Option, value gjson.Result) bool {
	isText := o.Kind == option.KindText || o.Kind == option.KindFile
	return isText && value.Raw == `""` && o.Name != "id" && o.Name != "prompt"
}
