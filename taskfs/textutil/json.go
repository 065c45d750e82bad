package textutil

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Bytes is an argument, path or variable. encoding/json would replace invalid
// UTF-8, so such a value is stored as {"base64": …} instead of as a string.
type Bytes string

type encodedBytes struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (b Bytes) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(b)) {
		return JSON(string(b))
	}
	return json.Marshal(encodedBytes{[]byte(b)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if data[0] == '"' && bytes.IndexByte(data, '\\') < 0 { // the usual case, without a second decoder
		*b = Bytes(data[1 : len(data)-1])
		return nil
	}
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(b))
	}
	var encoded encodedBytes
	err := json.Unmarshal(data, &encoded)
	*b = Bytes(encoded.Base64)
	return err
}

// Strings converts between lists of string and of Bytes.
func Strings[To, From ~string](list []From) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = To(item)
	}
	return converted
}

// The import jsonv2 is encoding/json/v2, for a Go that does not have that yet. It decodes a record
// in a third of the time, and learns a type only when it meets a value of it.

// asVersion1 has it write what encoding/json does, but leave <, > and & readable.
var asVersion1 = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))

// JSON encodes a value on one line.
func JSON[T any](value T) (json.RawMessage, error) { return jsonv2.Marshal(value, asVersion1) }

// JSONLine is JSON with a newline.
func JSONLine[T any](value T) ([]byte, error) {
	line, err := JSON(value)
	if err != nil {
		return nil, err
	}
	return append(line, '\n'), nil
}

// ParseJSON is json.Unmarshal, made quick for what JSON wrote. It reports whether the data was
// that exact: if not, it may have fields that the value lacks.
func ParseJSON[T any](data []byte, value *T) (exact bool, err error) {
	if jsonv2.Unmarshal(data, value, jsonv2.RejectUnknownMembers(true)) == nil {
		return true, nil
	}
	return false, json.Unmarshal(data, value)
}

// PlainNumber rewrites the JSON numbers 2.0 and 2e3 as they would be typed: 2 and 2000.
// Any other value stays as it is.
func PlainNumber(value json.RawMessage) json.RawMessage {
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil || !bytes.ContainsAny(value, ".eE") {
		return value
	}
	return strconv.AppendFloat(nil, number, 'f', -1, 64)
}
