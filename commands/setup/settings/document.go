// Package settings edits another program's settings files, in JSON with comments or in TOML.
//
// Invariants:
//   - An edit splices text. All that it does not set stays, byte for byte.
//   - An edit whose result would not parse is an error.
//   - A file is replaced in one step, after its backup is on the disk.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tasks/taskfs/textutil"
)

// Path leads to a value: a key for each table, and an index for each list.
type Path []string

// At is the path of something within the value.
func (p Path) At(keys ...string) Path { return slices.Concat(p, keys) }

// Index is the path of a list's item.
func (p Path) Index(i int) Path { return p.At(strconv.Itoa(i)) }

func (p Path) String() string { return strings.Join(p, ".") }

func (p Path) within(other Path) bool {
	return len(p) >= len(other) && slices.Equal(p[:len(other)], other)
}

// Format is a syntax. Its methods take text that has passed check, and exchange values as JSON.
type Format interface {
	check(text string) error
	// get returns nil for a value that is missing.
	get(text string, path Path) (json.RawMessage, error)
	// set makes the tables that lead to the value.
	set(text string, path Path, value json.RawMessage) (edit, error)
	// add appends to a list that is there.
	add(text string, list Path, value json.RawMessage) (edit, error)
}

// edit replaces the text from start to end. What it writes ends its lines with \n.
type edit []splice

type splice struct {
	start, end int
	text       string
}

func insertion(at int, text string) splice { return splice{at, at, text} }

const byteOrderMark = "\ufeff"

// Document is the text of a settings file.
type Document struct {
	format Format
	mark   string // its byte order mark, if it has one
	text   string
}

// Parse checks a document's syntax. Empty text has no settings.
func Parse(format Format, text string) (*Document, error) {
	body := strings.TrimPrefix(text, byteOrderMark)
	if err := format.check(body); err != nil {
		return nil, err
	}
	return &Document{format, text[:len(text)-len(body)], body}, nil
}

func (d *Document) String() string { return d.mark + d.text }

// apply takes splices in the order of the text.
func (d *Document) apply(path Path, e edit) error {
	newline := "\n"
	if firstLine, _, _ := strings.Cut(d.text, "\n"); strings.HasSuffix(firstLine, "\r") {
		newline = "\r\n"
	}
	text := d.text
	for _, s := range slices.Backward(e) {
		text = text[:s.start] + strings.ReplaceAll(s.text, "\n", newline) + text[s.end:]
	}
	if err := d.format.check(text); err != nil {
		return fmt.Errorf("%s cannot be set: %w", path, err)
	}
	d.text = text
	return nil
}

// Get decodes a value as encoding/json does. A missing one is the zero value.
func Get[T any](d *Document, path Path) (value T, err error) {
	raw, err := d.format.get(d.text, path)
	if err != nil || raw == nil {
		return value, err
	}
	if json.Unmarshal(raw, &value) != nil {
		return value, errShape(path)
	}
	return value, nil
}

func errShape(path Path) error {
	if len(path) == 0 {
		return errors.New("it is not a table of settings")
	}
	return fmt.Errorf("%s holds a value of an unexpected kind", path)
}

// Set stores a value, unless it is there already. In TOML it must be a string or a list of them.
func Set[T any](d *Document, path Path, value T) error {
	raw, err := textutil.JSON(value)
	if err != nil {
		return err
	}
	old, err := d.format.get(d.text, path)
	if err != nil || bytes.Equal(old, raw) {
		return err
	}
	e, err := d.format.set(d.text, path, raw)
	if err != nil {
		return err
	}
	return d.apply(path, e)
}

// Append adds values to the end of a list, which it makes if there is none.
func Append[T any](d *Document, list Path, values ...T) error {
	old, err := Get[[]json.RawMessage](d, list)
	if err != nil {
		return err
	}
	if old == nil {
		return Set(d, list, values)
	}
	for _, value := range values {
		raw, err := textutil.JSON(value)
		if err != nil {
			return err
		}
		e, err := d.format.add(d.text, list, raw)
		if err != nil {
			return err
		}
		if err := d.apply(list, e); err != nil {
			return err
		}
	}
	return nil
}

// index reads a key as the index of an item in a list of this length.
func index(key string, length int) (i int, ok bool) {
	i, err := strconv.Atoi(key)
	return i, err == nil && i >= 0 && i < length
}
