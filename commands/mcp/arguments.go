package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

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
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := decodeArgument(&in, name, given[name]); err != nil {
			return in, err
		}
	}
	return in, nil
}

// decodeArgument fills one field, so that an error can name it.
func decodeArgument[In any](in *In, name string, value gjson.Result) error {
	if option.Exceeds(value, mostValues) {
		return fault.Invalidf("%s takes at most %d values", name, mostValues)
	}
	plain := textutil.PlainNumber(json.RawMessage(value.Raw)) // to JSON Schema, 1.0 is an integer
	object, err := json.Marshal(map[string]json.RawMessage{name: plain})
	if err != nil {
		return err
	}
	err = json.Unmarshal(object, in)
	mismatch, mismatched := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case mismatched && mismatch.Type.Kind() == reflect.Slice:
		return fault.Invalidf("%s must be an array, not a JSON %s", name, mismatch.Value)
	case mismatched:
		return errWrongType(name, mismatch.Value)
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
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
