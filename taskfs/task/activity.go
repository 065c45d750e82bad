package task

import (
	"strings"
	"time"

	"tasks/taskfs/textutil"
)

// ActivityKind is the sort of thing that an agent is doing.
type ActivityKind string

// The kinds of activity.
const (
	ActivityMessage  ActivityKind = "message"
	ActivityTool     ActivityKind = "tool"
	ActivityRetry    ActivityKind = "retry"
	ActivityApproval ActivityKind = "approval"
	ActivityIdle     ActivityKind = "idle" // its turn has ended
)

// Activity is the last thing that an agent was seen to do.
type Activity struct {
	Kind ActivityKind `json:"kind"`
	Text string       `json:"text"`
	At   time.Time    `json:"at"` // set when it is stored

	continues bool // Text is more of the message before it
}

// maxActivityLength bounds, in characters, an activity's text and each field of the events below.
const maxActivityLength = 240

func clipActivity(text string) string { return textutil.Clip(text, maxActivityLength) }

// then is the activity once a later one has followed a. Either may be nil.
func (a *Activity) then(later *Activity) *Activity {
	if later == nil {
		return a
	}
	next := *later
	if later.continues && a != nil {
		next.continues = false
		if a.Kind == ActivityMessage {
			next.Text = a.Text + later.Text
			next.continues = a.continues
		}
	}
	next.Text = clipActivity(next.Text)
	return &next
}

// prompted is the activity once the agent has been given a message. a may be nil.
func (a *Activity) prompted(now time.Time) *Activity {
	if a == nil || a.Kind != ActivityIdle {
		return a
	}
	return &Activity{Kind: ActivityMessage, At: now}
}

// Delta is the payload of message.delta.
type Delta struct {
	Text string `json:"text"`
	// StartsMessage means that the text begins a new message, which replaces the answer.
	StartsMessage bool `json:"starts_message,omitempty"`
}

// ToolStatus is how a tool call ended.
type ToolStatus string

// The ends of a tool call.
const (
	ToolSucceeded ToolStatus = "succeeded"
	ToolFailed    ToolStatus = "failed"
	ToolDenied    ToolStatus = "denied" // it counts in denied_actions
)

// ToolCall is the payload of tool.started and, with a status, of tool.finished.
type ToolCall struct {
	ID     string     `json:"id,omitempty"`
	Name   string     `json:"name,omitempty"`
	Input  string     `json:"input,omitempty"` // what it acts on, such as a command or a path
	Status ToolStatus `json:"status,omitempty"`
}

// String is the call in a few words.
func (c ToolCall) String() string { return strings.TrimSpace(c.Name + " " + c.Input) }

// Clipped is the call with each field cut to the length that is stored.
func (c ToolCall) Clipped() ToolCall {
	return ToolCall{clipActivity(c.ID), clipActivity(c.Name), clipActivity(c.Input), c.Status}
}

// Retry is the payload of turn.retrying.
type Retry struct {
	Reason string `json:"reason"`
}

// MessageStarted is the event for the first text of a message.
func MessageStarted(text string) Event { return pieceEvent(Delta{text, true}) }

// MessageContinued is the event for more text of a message.
func MessageContinued(text string) Event { return pieceEvent(Delta{Text: text}) }

func pieceEvent(delta Delta) Event {
	event := NewEvent(EventDelta, delta)
	event.piece = &delta
	return event
}

// JoinPieces makes one event of each run of pieces of a message, so that a token does not cost a
// line of the log. A worker's own events stay as they came.
func JoinPieces(events []Event) (joined []Event) {
	for len(events) > 0 {
		first := events[0]
		run := 1
		for first.piece != nil && run < len(events) && events[run].piece != nil && !events[run].piece.StartsMessage {
			run++
		}
		if run > 1 {
			var text strings.Builder
			for _, event := range events[:run] {
				text.WriteString(event.piece.Text)
			}
			first = pieceEvent(Delta{text.String(), first.piece.StartsMessage})
		}
		joined = append(joined, first)
		events = events[run:]
	}
	return joined
}

// ToolStarted is the event for a call that an agent has made.
func ToolStarted(call ToolCall) Event { return NewEvent(EventToolStarted, call.Clipped()) }

// ToolFinished is the event for the end of a call.
func ToolFinished(call ToolCall, status ToolStatus) Event {
	call.Status = status
	return NewEvent(EventToolFinished, call.Clipped())
}

// TurnRetrying is the event for a request to the model that failed, and will be made again.
func TurnRetrying(reason string) Event {
	return NewEvent(EventTurnRetrying, Retry{clipActivity(reason)})
}

// TurnFinished is the event for the end of a turn, however it went.
func TurnFinished() Event { return Event{Type: EventTurnFinished} }
