package mcp

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"tasks/exec"
	"tasks/taskfs/task"
)

// schemaOf describes the JSON of a type. Its jsonschema tags become descriptions.
func schemaOf[T any]() *jsonschema.Schema {
	status := &jsonschema.Schema{Type: "string"}
	for _, s := range task.Statuses() {
		status.Enum = append(status.Enum, s)
	}
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {Description: "any JSON, as the worker gave it"},
		reflect.TypeFor[duration]():        {Types: []string{"string", "number"}},
		reflect.TypeFor[task.Status]():     status,
	}})
	if err != nil {
		panic(err) // only a type that has no JSON can fail
	}
	walk(schema, dropNull)
	return schema
}

// outputSchemaOf leaves room for keys that a later version adds.
func outputSchemaOf[T any]() *jsonschema.Schema {
	schema := schemaOf[T]()
	walk(schema, func(s *jsonschema.Schema) {
		if len(s.Properties) > 0 {
			s.AdditionalProperties = nil
		}
	})
	return schema
}

// orFailure is a tool's output schema: one of its documents, or an error. Some clients hold
// even the text of an error to it.
func orFailure(documents []*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AnyOf: append(slices.Clip(documents), outputSchemaOf[exec.ErrorDocument]())}
}

// dropNull makes a pointer or a slice its plain type: a value that does not apply is left
// out here, and is never null.
func dropNull(s *jsonschema.Schema) {
	types := slices.DeleteFunc(slices.Clone(s.Types), func(name string) bool { return name == "null" })
	s.Types = nil
	if len(types) == 1 {
		s.Type = types[0]
	} else if len(types) > 1 {
		s.Types = types
	}
}

func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if s == nil {
		return
	}
	visit(s)
	walk(s.Items, visit)
	for _, property := range s.Properties {
		walk(property, visit)
	}
}
