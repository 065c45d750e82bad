package textutil

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"unicode/utf8"

	"tasks/taskfs/fault"
)

// Member is a key of a JSON object with its value, and the line of that key, from 1.
type Member struct {
	Key   string
	Value json.RawMessage
	Line  int
}

// Members reads a JSON object that a person wrote, which may have # comments. Unlike a
// map it keeps their order and their repeats. With an error comes the line at fault.
func Members(text string) (members []Member, line int, err error) {
	data := withoutComments(text)
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:max(offset-1, 0)], []byte("\n")) }
	for row := range bytes.Lines(data) {
		// encoding/json would put another character in its place.
		if line++; !utf8.Valid(row) {
			return nil, line, fault.Invalidf("not valid UTF-8").Hintf("save the file as UTF-8")
		}
	}
	var whole json.RawMessage
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &whole)); bad {
		return nil, lineAt(syntax.Offset), fault.Invalidf("not valid JSON: %w", syntax)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, lineAt(decoder.InputOffset()), fault.Invalidf("not a JSON object")
	}
	line = 1
	for counted := int64(0); decoder.More() && err == nil; {
		var member Member
		key, _ := decoder.Token() // the syntax is known to be good
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()
		member.Key, _ = key.(string)
		member.Line, err = line, decoder.Decode(&member.Value)
		members = append(members, member)
	}
	return members, line, err
}

// PlainNumber rewrites the JSON numbers 2.0 and 2e3 as they would be typed: 2 and 2000.
// Any other value stays as it is.
func PlainNumber(value json.RawMessage) json.RawMessage {
	if number, err := strconv.ParseFloat(string(value), 64); err == nil && bytes.ContainsAny(value, ".eE") {
		return strconv.AppendFloat(nil, number, 'f', -1, 64)
	}
	return value
}

// withoutComments drops all from a # that is outside a string to the end of its line.
func withoutComments(text string) []byte {
	data := make([]byte, 0, len(text))
	var quoted, escaped, comment bool
	for _, c := range []byte(text) {
		switch {
		case comment:
			comment = c != '\n'
		case escaped:
			escaped = false
		case quoted:
			quoted, escaped = c != '"', c == '\\'
		default:
			quoted, comment = c == '"', c == '#'
		}
		if !comment {
			data = append(data, c)
		}
	}
	return data
}
