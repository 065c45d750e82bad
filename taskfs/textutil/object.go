package textutil

import (
	"bytes"
	"encoding/json"
	"errors"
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
	line, err = checkSyntax(data)
	if err != nil {
		return nil, line, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	opening, _ := decoder.Token() // the syntax is known to be good
	if opening != json.Delim('{') {
		return nil, lineBefore(data, decoder.InputOffset()), fault.Invalidf("not a JSON object")
	}
	line = 1
	var counted int64 // the offset up to which line has counted
	for decoder.More() {
		key, _ := decoder.Token() // likewise
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()
		member := Member{Key: key.(string), Line: line}
		if err := decoder.Decode(&member.Value); err != nil {
			return nil, line, err
		}
		members = append(members, member)
	}
	return members, line, nil
}

// checkSyntax refuses what is not JSON in UTF-8, and returns the line at fault.
func checkSyntax(data []byte) (line int, err error) {
	for row := range bytes.Lines(data) {
		line++
		if !utf8.Valid(row) { // encoding/json would put another character in its place
			return line, fault.Invalidf("not valid UTF-8").Hintf("save the file as UTF-8")
		}
	}
	err = json.Unmarshal(data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return lineBefore(data, syntax.Offset), fault.Invalidf("not valid JSON: %w", syntax)
	}
	return 0, err
}

// lineBefore is the line, from 1, of the byte before an offset.
func lineBefore(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:max(offset-1, 0)], []byte("\n"))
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
			quoted = c != '"'
			escaped = c == '\\'
		default:
			quoted = c == '"'
			comment = c == '#'
		}
		if !comment {
			data = append(data, c)
		}
	}
	return data
}
