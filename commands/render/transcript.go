package render

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"tasks/exec"
	"tasks/taskfs/task"
)

// Transcript turns an agent's events into its messages, and a line for each tool call.
type Transcript struct {
	screen  Screen
	midLine bool
	spoke   bool
	call    string // the id of the call on the last line
}

// NewTranscript starts one.
func NewTranscript(screen Screen) *Transcript { return &Transcript{screen: screen} }

// Event is the text that an event adds. A malformed payload counts as an empty one.
func (t *Transcript) Event(event exec.Event) string {
	payload := json.RawMessage(gjson.GetBytes(event.Line, "payload").Raw)
	switch event.Type {
	case task.EventDelta:
		delta, _ := task.DecodePayload[task.Delta](payload)
		return t.Say(delta)
	case task.EventToolStarted:
		call, _ := task.DecodePayload[task.ToolCall](payload)
		line := t.note(cyan, "> "+call.String())
		t.call = call.ID
		return line
	case task.EventToolFinished:
		call, _ := task.DecodePayload[task.ToolCall](payload)
		return t.finish(call)
	case task.EventTurnRetrying:
		retry, _ := task.DecodePayload[task.Retry](payload)
		return t.note(yellow, "! "+activity(&task.Activity{Kind: task.ActivityRetry, Text: retry.Reason}))
	case task.EventTurnFinished, task.EventStarted, task.EventSettled:
		return t.EndLine()
	}
	return ""
}

// finish notes a call that did not succeed, and names it unless it is on the line above.
func (t *Transcript) finish(call task.ToolCall) string {
	if call.Status != task.ToolDenied && call.Status != task.ToolFailed {
		return ""
	}
	text := "! " + string(call.Status)
	if call.ID == "" || call.ID != t.call {
		text += ": " + call.String()
	}
	return t.note(yellow, text)
}

// Say is the text that a part of a message adds.
func (t *Transcript) Say(delta task.Delta) string {
	var lead string
	if delta.StartsMessage {
		lead = t.EndLine()
	}
	text := strings.Map(dropControl, delta.Text)
	if text != "" {
		t.midLine = !strings.HasSuffix(text, "\n")
		t.spoke = true
		t.call = ""
	}
	return lead + text
}

// dropControl keeps a model's text from steering a terminal.
func dropControl(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

// Spoke reports whether there has been any message.
func (t *Transcript) Spoke() bool { return t.spoke }

func (t *Transcript) note(s style, text string) string {
	t.call = ""
	return t.EndLine() + t.screen.paint(s, Clean(text)) + "\n"
}

// EndLine is the newline that the text so far lacks, if any.
func (t *Transcript) EndLine() string {
	if !t.midLine {
		return ""
	}
	t.midLine = false
	return "\n"
}
