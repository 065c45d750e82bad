// Package textutil reads, cleans, shortens and quotes text that comes from users.
package textutil

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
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

// Clip shortens text to at most limit characters, ending a cut with an ellipsis.
func Clip(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		if count++; count == limit {
			cut = i
		} else if count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// Quote makes a user's text safe, and short enough, to put in a message.
func Quote(text string) string { return strconv.Quote(Clip(text, 160)) }

// ShellLine writes arguments as a line that a POSIX shell reads back the same.
func ShellLine[S ~string](args []S) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@%+,"
	words := Strings[string](args)
	for i, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// RawLines yields, numbered from 1, the lines of a file as people save it: UTF-8 or
// UTF-16, with or without a byte order mark, with any line ending.
func RawLines(data []byte) iter.Seq2[int, string] {
	text := strings.TrimSuffix(decodeText(data), "\x1a")
	if !strings.Contains(strings.TrimRight(text, "\r\n"), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			// Files joined with cat carry a byte order mark in the middle.
			if !yield(number, strings.TrimRight(strings.TrimLeft(line, "\ufeff"), "\r\n")) {
				return
			}
		}
	}
}

// Uncomment drops a line's indentation. A comment, or the fence of a pasted code block, comes back empty.
func Uncomment(line string) string {
	line = strings.TrimLeft(line, "\ufeff \t\u00a0")
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line+" ", "// ") || strings.HasPrefix(line, "```") {
		return ""
	}
	return line
}

// Lines is RawLines, each passed through Uncomment.
func Lines(data []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for number, line := range RawLines(data) {
			if !yield(number, Uncomment(line)) {
				return
			}
		}
	}
}

// Tail is the end of text as valid UTF-8, of at most limit bytes.
func Tail(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	for len(text) > limit {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return text
}
