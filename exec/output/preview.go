package output

import (
	"strings"

	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
)

// lastLineWindow is how much of a log's end LastLine reads.
const lastLineWindow = 4 << 10

// LastLine is the last line of a log's plain text that is not blank, finished or not. Of a
// progress line that is its last frame.
func LastLine(log *tasklog.Log) (string, error) {
	query := NewQuery()
	query.MaxBytes = lastLineWindow
	query.WholeCharacters = true
	excerpt, err := Select(log, query, Position{}, false)
	if err != nil {
		return "", err
	}
	text, err := excerpt.Text()
	if err != nil {
		return "", err
	}
	text = strings.TrimSpace(textutil.PlainText(text))
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.ToValidUTF8(strings.TrimSpace(line), "\ufffd"), nil
}

// Preview is the end of a finished log, as a result holds it.
func Preview(log *tasklog.Log) (text string, truncated bool, err error) {
	query := NewQuery()
	query.Tail = task.PreviewLines
	query.MaxBytes = task.PreviewBytes
	excerpt, err := Select(log, query, Position{}, true)
	if err != nil {
		return "", false, err
	}
	text, err = excerpt.Text()
	return textutil.Tail(text, task.PreviewBytes), excerpt.Truncated(), err
}
