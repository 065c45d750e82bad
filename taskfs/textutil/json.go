package textutil

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"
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
		return JSONLine(string(b))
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

// JSONLine encodes a value on one line, with its newline, and leaves <, > and &
// readable.
func JSONLine[T any](value T) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}

// JSON is JSONLine without the newline.
func JSON[T any](value T) (json.RawMessage, error) {
	line, err := JSONLine(value)
	return bytes.TrimSpace(line), err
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
