package task

import (
	"time"

	"tasks/taskfs/textutil"
)

// Worker is what the task has said about itself.
type Worker struct {
	Progress      *Progress `json:"progress,omitempty"`
	Conversation  string    `json:"conversation,omitempty"`
	DroppedEvents int       `json:"dropped_events,omitempty"`
	Activity      *Activity `json:"activity,omitempty"`
	Spend         Spend     `json:"spend,omitzero"`  // by this task, in all its attempts
	Totals        Spend     `json:"totals,omitzero"` // the conversation's running totals, as last told
	DeniedActions int       `json:"denied_actions,omitempty"`

	Approvals []Approval `json:"approvals,omitempty"` // the requests that an agent waits for
}

// MaxUnstoredBytes is how much a worker may say ahead of a busy lock, before it is made to wait.
const MaxUnstoredBytes = 4 << 20

// WorkerUpdate is a worker's latest events, and what they change in its task.
type WorkerUpdate struct {
	Events       []Event
	Progress     *Progress
	Conversation string
	Report       *Report
	Answer       []byte // more of the answer
	NewAnswer    bool   // Answer replaces what came before
	Prompted     bool   // before Activity, it was given a message
	Activity     *Activity
	// A driver gives each figure in one of two ways: in Spend, as used since its last update,
	// or in Totals, as a running total of the whole conversation.
	Spend, Totals Spend
	DeniedActions int // since the last update
	DroppedEvents int // lines that were too long to read, since the last update

	Asked    []Approval
	Resolved []string // the ids of approvals that the agent no longer waits for
}

// Empty reports whether there is nothing to store.
func (u *WorkerUpdate) Empty() bool {
	return len(u.Events) == 0 && u.Conversation == "" && u.Report == nil && len(u.Answer) == 0 && !u.NewAnswer &&
		!u.Prompted && u.Activity == nil && u.Spend == Spend{} && u.Totals == Spend{} && u.DeniedActions == 0 &&
		u.DroppedEvents == 0 && len(u.Asked) == 0 && len(u.Resolved) == 0
}

// SetAnswer replaces the answer.
func (u *WorkerUpdate) SetAnswer(text string) {
	u.Answer = []byte(text)
	u.NewAnswer = true
}

// SetActivity says what the agent is doing now.
func (u *WorkerUpdate) SetActivity(kind ActivityKind, text string) {
	u.Activity = &Activity{Kind: kind, Text: clipActivity(text)}
}

// Add takes in one of a worker's events, with all that it means for the answer, the activity
// and the count of denials. A malformed payload says nothing.
func (u *WorkerUpdate) Add(event Event) {
	u.Events = append(u.Events, event)
	switch event.Type {
	case EventProgress:
		if progress, ok := DecodePayload[Progress](event.Payload); ok {
			progress.Message = textutil.Clip(progress.Message, MaxFailureLength)
			u.Progress = &progress
		}
	case EventDelta:
		if delta, ok := DecodePayload[Delta](event.Payload); ok {
			u.addDelta(delta)
		}
	case EventToolStarted:
		if call, ok := DecodePayload[ToolCall](event.Payload); ok {
			u.SetActivity(ActivityTool, call.String())
		}
	case EventToolFinished:
		if call, ok := DecodePayload[ToolCall](event.Payload); ok && call.Status == ToolDenied {
			u.DeniedActions++
		}
	case EventTurnRetrying:
		if retry, ok := DecodePayload[Retry](event.Payload); ok {
			u.SetActivity(ActivityRetry, retry.Reason)
		}
	case EventTurnFinished:
		u.SetActivity(ActivityIdle, "")
	case EventResult:
		u.addResult(event)
	}
}

func (u *WorkerUpdate) addDelta(delta Delta) {
	if delta.StartsMessage {
		u.SetAnswer(delta.Text)
	} else {
		u.Answer = append(u.Answer, delta.Text...)
	}
	u.Activity = u.Activity.then(&Activity{Kind: ActivityMessage, Text: delta.Text, continues: !delta.StartsMessage})
}

// Merge adds a later update, so that storing the sum is like storing one after the other.
func (u *WorkerUpdate) Merge(later *WorkerUpdate) {
	u.Events = append(u.Events, later.Events...)
	if later.Progress != nil {
		u.Progress = later.Progress
	}
	if later.Conversation != "" {
		u.Conversation = later.Conversation
	}
	if later.Report != nil {
		u.Report = later.Report
	}
	if later.NewAnswer {
		u.SetAnswer("")
	}
	u.Answer = append(u.Answer, later.Answer...)
	if later.Prompted {
		u.Prompted = true
		u.Activity = u.Activity.prompted(time.Time{})
	}
	u.Activity = u.Activity.then(later.Activity)
	u.Spend = u.Spend.Plus(later.Spend)
	u.Totals = u.Totals.Updated(later.Totals)
	u.DeniedActions += later.DeniedActions
	u.DroppedEvents += later.DroppedEvents
	u.Asked = append(u.Asked, later.Asked...)
	u.Resolved = append(u.Resolved, later.Resolved...)
}

// Prompt notes that the worker was given a message, and so is no longer idle.
func (w *Worker) Prompt(now time.Time) { w.Activity = w.Activity.prompted(now) }

// Apply takes in the part of an update that a record holds.
func (w *Worker) Apply(u *WorkerUpdate, now time.Time) {
	if u.Progress != nil {
		w.Progress = u.Progress
	}
	if u.Conversation != "" {
		w.Conversation = u.Conversation
	}
	if u.Prompted {
		w.Prompt(now)
	}
	if u.Activity != nil {
		w.Activity = w.Activity.then(u.Activity)
		w.Activity.At = now
		w.Activity.continues = false
	}
	w.Spend = w.Spend.Plus(u.Spend).Plus(u.Totals.Since(w.Totals))
	w.Totals = w.Totals.Updated(u.Totals)
	w.DeniedActions += u.DeniedActions
	w.DroppedEvents += u.DroppedEvents
	w.applyApprovals(u, now)
}
