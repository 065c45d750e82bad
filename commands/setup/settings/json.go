package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tasks/taskfs/textutil"

	"github.com/tailscale/hujson"
)

// JSON is JSON, with or without comments.
type JSON struct{}

const jsonSpace = " \t\r\n"

// mostContainers bounds the depth as well, to which hujson recurses with no limit of its own.
const mostContainers = 500_000

// parseJSON takes blank text for null.
func parseJSON(text string) (*hujson.Value, error) {
	if strings.Trim(text, jsonSpace) == "" {
		return &hujson.Value{Value: hujson.Literal("null"), EndOffset: len(text)}, nil
	}
	root, err := hujson.Parse([]byte(text + "\n")) // which ends a comment on the last line
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return &root, nil
}

func (JSON) check(text string) error {
	if strings.Count(text, "[")+strings.Count(text, "{") > mostContainers {
		return fmt.Errorf("it has more than %d objects and arrays", mostContainers)
	}
	_, err := parseJSON(text)
	return err
}

// descend follows a path as far as it leads, and returns the keys that are left.
func descend(text string, path Path) (value *hujson.Value, rest Path, err error) {
	value, err = parseJSON(text)
	if err != nil {
		return nil, nil, err
	}
	for depth, key := range path {
		var next *hujson.Value
		switch container := value.Value.(type) {
		case *hujson.Object:
			for i, member := range container.Members { // of a repeated key the last counts
				if member.Name.Value.(hujson.Literal).String() == key {
					next = &container.Members[i].Value
				}
			}
		case *hujson.Array:
			i, ok := index(key, len(container.Elements))
			if !ok {
				return nil, nil, errShape(path[:depth])
			}
			next = &container.Elements[i]
		default:
			if container.Kind() != 'n' {
				return nil, nil, errShape(path[:depth])
			}
		}
		if next == nil {
			return value, path[depth:], nil
		}
		value = next
	}
	return value, nil, nil
}

func (JSON) get(text string, path Path) (json.RawMessage, error) {
	value, rest, err := descend(text, path)
	if err != nil || len(rest) > 0 {
		return nil, err
	}
	value.Minimize()
	return value.Pack(), nil
}

func (JSON) set(text string, path Path, value json.RawMessage) (edit, error) {
	found, rest, err := descend(text, path)
	if err != nil {
		return nil, err
	}
	object, isObject := found.Value.(*hujson.Object)
	if len(rest) == 0 || !isObject {
		return replaceJSON(text, found, nest(rest, value))
	}
	var last *hujson.Value
	if n := len(object.Members); n > 0 {
		last = &object.Members[n-1].Value
	}
	return extendJSON(text, found, last, quote(rest[0])+": ", nest(rest[1:], value))
}

func (JSON) add(text string, list Path, value json.RawMessage) (edit, error) {
	found, _, err := descend(text, list)
	if err != nil {
		return nil, err
	}
	var last *hujson.Value
	if items := found.Value.(*hujson.Array).Elements; len(items) > 0 {
		last = &items[len(items)-1]
	}
	return extendJSON(text, found, last, "", value)
}

func replaceJSON(text string, old *hujson.Value, value json.RawMessage) (edit, error) {
	laidOut, err := layOut(value, indentAt(text, old.StartOffset), indentUnit(text))
	if old.StartOffset == 0 && old.EndOffset == len(text) {
		laidOut += "\n"
	}
	return edit{{old.StartOffset, old.EndOffset, laidOut}}, err
}

// extendJSON adds a last line to an object or an array, after any comment on its last value.
func extendJSON(text string, container, last *hujson.Value, label string, value json.RawMessage) (edit, error) {
	unit := indentUnit(text)
	outer := indentAt(text, container.StartOffset)
	laidOut, err := layOut(value, outer+unit, unit)
	if err != nil {
		return nil, err
	}
	var e edit
	if last != nil && last.AfterExtra == nil { // hujson's sign that there is no trailing comma
		e = append(e, insertion(last.EndOffset, ","))
	}
	closing := container.EndOffset - 1
	contentEnd := len(strings.TrimRight(text[:closing], jsonSpace))
	line := "\n" + outer + unit + label + laidOut
	if !strings.Contains(text[contentEnd:closing], "\n") {
		line += "\n" + outer
	}
	return append(e, insertion(contentEnd, line)), nil
}

// nest wraps a value in an object for each key.
func nest(keys Path, value json.RawMessage) json.RawMessage {
	for _, key := range slices.Backward(keys) {
		value = json.RawMessage("{" + quote(key) + ":" + string(value) + "}")
	}
	return value
}

func quote(key string) string {
	quoted, _ := textutil.JSON(key) // strings always encode
	return string(quoted)
}

func layOut(value json.RawMessage, indent, unit string) (string, error) {
	var text bytes.Buffer
	err := json.Indent(&text, value, indent, unit)
	return text.String(), err
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indentAt is the indentation of the line that holds an offset.
func indentAt(text string, offset int) string {
	return indentOf(text[strings.LastIndexByte(text[:offset], '\n')+1 : offset])
}

// indentUnit is the indentation of the first line that opens with a key.
func indentUnit(text string) string {
	const usual = "  "
	for line := range strings.Lines(text) {
		if indent := indentOf(line); strings.HasPrefix(line[len(indent):], `"`) {
			return cmp.Or(indent, usual)
		}
	}
	return usual
}
