package render

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Transcript turns an agent's events into its messages, and a line for each tool call.
type Transcript struct {
	screen  Screen
	midLine bool
	spoke   bool
	call    string // the id of the call on the last line

	plain *textutil.Plain // of the present message, whose pieces may split an escape sequence
	kept  strings.Builder // what plain has let through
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
	text := t.plainText(delta)
	if text != "" {
		t.midLine = !strings.HasSuffix(text, "\n")
		t.spoke = true
		t.call = ""
	}
	return lead + text
}

// plainText keeps a model's text from steering a terminal, or from hiding a part of itself behind a \r.
func (t *Transcript) plainText(delta task.Delta) string {
	if t.plain == nil || delta.StartsMessage {
		t.plain = textutil.NewPlain(&t.kept)
	}
	t.kept.Reset()
	_, _ = t.plain.Write([]byte(strings.ReplaceAll(delta.Text, "\r", ""))) // a strings.Builder cannot fail
	_ = t.plain.Flush()
	return t.kept.String()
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
