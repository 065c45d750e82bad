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
		sentences = append(sentences, part.Error())
		if hint := fault.HintOf(part); hint != "" {
			sentences = append(sentences, hint)
		}
	}
	document.Error.Code = fault.CodeOf(err)
	document.Error.Message = textutil.Clip(strings.Join(sentences, "; "), task.MaxFailureLength)
	return document
}
