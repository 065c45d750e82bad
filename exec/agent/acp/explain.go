package acp

import (
	"cmp"
	"errors"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// The codes of JSON-RPC errors that have a remedy.
const (
	codeAuthRequired   = -32000
	codeMethodNotFound = -32601
)

func hasCode(err error, code int) bool {
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	return ok && refusal.Code == code
}

// maxReason leaves room for the remedy in a failure's message. It is in characters.
const maxReason = 280

// explain puts the error of a call in the agent's own words, with the remedy if it needs a login.
func (s *session) explain(err error) string {
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return err.Error()
	}
	// Some agents pass on the whole response of their model's API.
	reason := cmp.Or(textAt([]byte(refusal.Message), "error.message"), refusal.Message, "it gave no reason")
	details := cmp.Or(textAt(refusal.Data, "details"), textAt(refusal.Data, "message"), textAt(refusal.Data, "@this"))
	if !strings.Contains(reason, details) {
		reason += ": " + details
	}
	reason = strings.TrimSuffix(textutil.Clip(reason, maxReason), ".")
	if refusal.Code == codeAuthRequired {
		return reason + "; log in with the agent itself, or set its key" + s.logins()
	}
	return reason
}

// textAt is the string at a path of what may be JSON, or empty.
func textAt(data []byte, path string) string {
	if _, err := task.CleanJSON(data); err != nil { // gjson trusts its input
		return ""
	}
	return gjson.GetBytes(data, path).Str
}

// logins lists the ways to log in that the agent has named.
func (s *session) logins() string {
	var ways []string
	for _, method := range s.agent.AuthMethods {
		switch {
		case method.Agent != nil && len(s.agent.AuthMethods) == 1:
			ways = append(ways, cmp.Or(valueOf(method.Agent.Description), method.Agent.Name))
		case method.Agent != nil:
			ways = append(ways, method.Agent.Name)
		case method.Terminal != nil:
			ways = append(ways, method.Terminal.Name)
		}
	}
	if len(ways) == 0 {
		return ""
	}
	return " (" + strings.Join(ways, ", ") + ")"
}
