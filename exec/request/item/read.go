package item

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// MaxBytes bounds one item. Linux passes a program no longer argument.
const MaxBytes = 128 << 10

// Lines has an item for each line that is not blank, as soon as that line has arrived. It reads
// text as people save it: UTF-8 or UTF-16, with a byte order mark, with any line ending.
func Lines(input io.Reader) Source {
	items := func(yield func(Item, error) bool) {
		scan(textutil.Decoder(input), splitLines(), cleanLine, yield)
	}
	return Source{Items: items, Width: 1}
}

// NULSeparated has an item for each run of bytes that a NUL ends, exactly as it is.
func NULSeparated(input io.Reader) Source {
	exact := func(text string) (string, bool, error) { return text, true, nil }
	items := func(yield func(Item, error) bool) { scan(input, splitAt(0), exact, yield) }
	return Source{Items: items, Width: 1}
}

// cleaner turns the text between two separators into a value, or passes it over.
type cleaner func(text string) (value string, keep bool, err error)

func scan(input io.Reader, split bufio.SplitFunc, clean cleaner, yield func(Item, error) bool) {
	scanner := bufio.NewScanner(input)
	scanner.Buffer(nil, MaxBytes)
	scanner.Split(split)
	index := 1
	for scanner.Scan() {
		value, keep, err := clean(scanner.Text())
		if err != nil {
			yield(Item{Index: index}, err)
			return
		}
		if !keep {
			continue
		}
		if !yield(Item{index, []string{value}}, nil) {
			return
		}
		index++
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		yield(Item{Index: index}, fault.Invalidf("it is longer than %s", units.Size(MaxBytes)).Hintf("items end at a newline or, with -0, at a NUL"))
	case err != nil:
		yield(Item{Index: index}, fault.Invalidf("cannot read it: %w", fault.Reason(err)))
	}
}

func splitAt(separator byte) bufio.SplitFunc {
	return func(data []byte, atEOF bool) (advance int, token []byte, err error) {
		if i := bytes.IndexByte(data, separator); i >= 0 {
			return i + 1, data[:i], nil
		}
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	}
}

// splitLines ends a line at LF. Only in input that has none does a CR end one.
func splitLines() bufio.SplitFunc {
	sawLF := false
	return func(data []byte, atEOF bool) (advance int, token []byte, err error) {
		sawLF = sawLF || bytes.IndexByte(data, '\n') >= 0
		if !sawLF && (atEOF || len(data) == MaxBytes) {
			return splitAt('\r')(data, atEOF)
		}
		return splitAt('\n')(data, atEOF)
	}
}

func cleanLine(line string) (value string, keep bool, err error) {
	if strings.ContainsRune(line, 0) {
		return "", false, fault.Invalidf("it holds a NUL byte").Hintf("use -0 if NULs separate the items, or save the list as UTF-8")
	}
	// Files joined with cat carry a byte order mark in the middle, and DOS ends one with Ctrl-Z.
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\r")
	return line, strings.TrimSpace(line) != "" && line != "\x1a", nil
}
