package option

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// AssignJSON takes a valid JSON value: a scalar, an array of them, an object for a map, or
// null for nothing. Errors in its shape name the key, and errors in a value the label.
func (o *Option) AssignJSON(key, label string, value gjson.Result) error {
	if value.IsObject() && o.Kind != KindMap {
		return fault.Invalidf("%s takes one value", key)
	}
	if Exceeds(value, task.MaxRepeats) {
		return errTooMany(label, task.MaxRepeats)
	}
	if value.IsObject() {
		return o.assignObject(key, label, value)
	}
	if value.Type == gjson.Number && (o.Kind == KindNumber || o.Kind == KindDuration || o.Kind == KindSize) {
		value = gjson.ParseBytes(textutil.PlainNumber(json.RawMessage(value.Raw)))
	}
	texts, err := Texts(value)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if len(texts) > 1 && !o.Repeats() {
		return fault.Invalidf("%s takes one value", key)
	}
	for _, text := range texts {
		if err := o.Assign(label, text); err != nil {
			return err
		}
	}
	return nil
}

func (o *Option) assignObject(key, label string, object gjson.Result) error {
	fields := map[string]gjson.Result{}
	for name, field := range object.ForEach {
		fields[name.Str] = field
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text, err := scalarText(fields[name])
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		if err := o.assign(label, func() error { return o.put(name, text) }); err != nil {
			return err
		}
	}
	return nil
}

// Exceeds reports whether an array or an object has more than limit members. It keeps none
// of them: decoded, millions of tiny values would take many times the memory of their text.
func Exceeds(value gjson.Result, limit int) bool {
	count := 0
	for range value.ForEach {
		count++
		if count > limit {
			return true
		}
	}
	return false
}

// Texts is a scalar, or the items of an array, as they would be typed. Null has none.
func Texts(value gjson.Result) ([]string, error) {
	if value.Type == gjson.Null {
		return nil, nil
	}
	var texts []string
	for _, item := range value.ForEach { // a scalar is its own one item
		text, err := scalarText(item)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func scalarText(value gjson.Result) (string, error) {
	switch value.Type {
	case gjson.Null, gjson.JSON:
		return "", fault.Invalidf("a value must be a string, a number, true or false")
	case gjson.String:
		// After a lone surrogate, gjson's own decoding drops the next escape.
		var text string
		err := json.Unmarshal([]byte(value.Raw), &text)
		return text, err
	default:
		return value.Raw, nil
	}
}
