package taskfs

import (
	"encoding/json"

	"tasks/taskfs/textutil"
)

// An old supervisor outlives an upgrade, so rewriting a JSON file must keep the fields that a
// later build wrote.

// stored is a JSON file as it was read.
type stored struct {
	data []byte
	// known is the part of data that this build understands, or nil if that is all of it.
	known []byte
}

// decodeStored fills value, and remembers what it could not.
func decodeStored[T any](data []byte, value *T) (stored, error) {
	exact, err := textutil.ParseJSON(data, value)
	if err != nil {
		return stored{}, err
	}
	if exact {
		return stored{data: data}, nil
	}
	known, err := textutil.JSONLine(value)
	return stored{data: data, known: known}, err
}

// encodeStored is the new content of a file, with the unknown fields of the old.
func encodeStored[T any](old stored, value T) ([]byte, error) {
	data, err := textutil.JSONLine(value)
	if err != nil || old.known == nil {
		return data, err
	}
	return carryUnknown(old.data, old.known, data)
}

// carryUnknown adds to updated the fields of original that known lacks, at any depth.
func carryUnknown(original, known, updated json.RawMessage) (json.RawMessage, error) {
	var originalFields, knownFields, fields map[string]json.RawMessage
	isObject := func(data json.RawMessage, into *map[string]json.RawMessage) bool {
		return json.Unmarshal(data, into) == nil && *into != nil
	}
	if !isObject(original, &originalFields) || !isObject(known, &knownFields) || !isObject(updated, &fields) {
		return updated, nil
	}
	for name, value := range originalFields {
		_, isKnown := knownFields[name]
		_, isKept := fields[name]
		var err error
		if isKnown && isKept {
			fields[name], err = carryUnknown(value, knownFields[name], fields[name])
		} else if !isKnown && !isKept {
			fields[name] = value
		}
		if err != nil {
			return nil, err
		}
	}
	return textutil.JSONLine(fields)
}
