package textutil

import (
	"iter"
	"strings"
)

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
