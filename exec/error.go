package exec

import (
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
		if sentences = append(sentences, part.Error()); fault.HintOf(part) != "" {
			sentences = append(sentences, fault.HintOf(part))
		}
	}
	document.Error.Code, document.Error.Message = fault.CodeOf(err), textutil.Clip(strings.Join(sentences, "; "), task.MaxFailureLength)
	return document
}
