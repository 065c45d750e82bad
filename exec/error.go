package exec

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// ErrorDocument is an error as JSON.
type ErrorDocument struct {
	Error struct {
		Code    fault.Code `json:"code"`
		Message string     `json:"message"`
	} `json:"error"`
}

// ErrorDocumentOf puts an error's causes and hints in one message.
func ErrorDocumentOf(err error) (document ErrorDocument) {
	var sentences []string
	for _, part := range fault.Parts(err) {
		sentences = append(sentences, part.Error())
		if hint := fault.HintOf(part); hint != "" {
			sentences = append(sentences, hint)
		}
	}
	document.Error.Code = fault.CodeOf(err)
	document.Error.Message = textutil.Clip(strings.Join(sentences, "; "), task.MaxFailureLength)
	return document
}

// PartialError is the failure of a verb that has done part of its work.
type PartialError struct {
	Done json.RawMessage // the verb's usual document
	Err  error
}

func (e *PartialError) Error() string { return e.Err.Error() }
func (e *PartialError) Unwrap() error { return e.Err }

// Partly adds to a failure the JSON object that tells what was done before it.
func Partly[T any](done T, failure error) error {
	document, err := textutil.JSONLine(done)
	if err != nil {
		return errors.Join(failure, err)
	}
	return &PartialError{document, failure}
}

// ErrorJSON is an error as a line of JSON, after the fields of what was done, if anything.
func ErrorJSON(err error) []byte {
	var done []byte
	if partial, ok := errors.AsType[*PartialError](err); ok {
		done = bytes.TrimSuffix(bytes.TrimSpace(partial.Done), []byte("}"))
		err = partial.Err
	}
	line, _ := textutil.JSONLine(ErrorDocumentOf(err)) // strings always encode
	if len(done) <= len("{") {
		return line
	}
	return slices.Concat(done, []byte(","), line[len("{"):])
}
