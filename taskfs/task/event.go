package task

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// The types of event that have a meaning to the tool. Only it writes "task.*".
const (
	EventQueued        = "task.queued"
	EventStarted       = "task.started"
	EventStopRequested = "task.stop_requested"
	EventSettled       = "task.settled"
	EventProgress      = "turn.progress"
	EventDelta         = "message.delta"
	EventResult        = "turn.result"
	EventToolStarted   = "tool.started"
	EventToolFinished  = "tool.finished"
	EventTurnRetrying  = "turn.retrying"
	EventTurnFinished  = "turn.finished"
)

// Event is something that happened, before it is given its place in a log.
type Event struct {
	Type    string
	Payload json.RawMessage
	Extra   map[string]json.RawMessage // fields of a worker's envelope that are unknown here

	piece *Delta // of a message.delta that the tool made, and so may join to the one before
}

// Size is about how many bytes the event holds.
func (e Event) Size() int {
	size := len(e.Type) + len(e.Payload)
	for key, value := range e.Extra {
		size += len(key) + len(value)
	}
	return size
}

// Envelope is one line of events.jsonl.
type Envelope struct {
	Version   int             `json:"version"`
	Type      string          `json:"type"`
	Seq       int64           `json:"seq"`
	MessageID string          `json:"message_id"`
	AgentID   string          `json:"agent_id"`
	TurnID    string          `json:"turn_id"`
	Timestamp time.Time       `json:"timestamp"`
	Payload   json.RawMessage `json:"payload"`
}

// NewEvent makes one of the tool's own events, whose payloads always encode.
func NewEvent[T any](eventType string, payload T) Event {
	line, _ := textutil.JSONLine(payload) // plain structs cannot fail
	return Event{Type: eventType, Payload: line}
}

// LifecycleEvent is the task.queued or task.started of a task that has entered its queue, or begun an attempt.
func (r *Record) LifecycleEvent(eventType string) Event {
	type payload struct {
		Queue   string `json:"queue"`
		Attempt int    `json:"attempt,omitempty"`
	}
	return NewEvent(eventType, payload{r.Queue, r.Attempt})
}

// Line encodes the event as number seq of the task's log.
func (e Event) Line(r *Record, seq int64, now time.Time) ([]byte, error) {
	if len(e.Payload) == 0 {
		e.Payload = json.RawMessage("{}")
	}
	line, err := textutil.JSONLine(Envelope{Version, e.Type, seq, fmt.Sprintf("%s:%d", r.ID, seq), r.ChainID(), r.ID, now, e.Payload})
	if err != nil || len(e.Extra) == 0 {
		return line, err
	}
	extra, err := textutil.JSONLine(e.Extra)
	if err != nil {
		return nil, err
	}
	return slices.Concat(bytes.TrimSuffix(line, []byte("}\n")), []byte(","), extra[1:]), nil
}

// WorkerEvent makes an event from what a worker passed to emit.
func WorkerEvent(eventType string, payload []byte) (Event, error) {
	if err := checkWorkerType(eventType); err != nil {
		return Event{}, err
	}
	if len(bytes.TrimSpace(payload)) == 0 {
		return Event{Type: eventType}, nil
	}
	clean, err := CleanJSON(payload)
	return Event{Type: eventType, Payload: clean}, err
}

// ParseEnvelope reads a line of a worker's stdout. The worker's word is taken for
// the type, the payload and fields unknown here, and never for its identity.
func ParseEnvelope(line []byte) (Event, bool) {
	var fields map[string]json.RawMessage
	clean, err := CleanJSON(line)
	if err != nil || shapeOf(clean).width > MaxEventItems || json.Unmarshal(clean, &fields) != nil || string(fields["version"]) != "1" {
		return Event{}, false
	}
	event := Event{Payload: fields["payload"], Extra: fields}
	if json.Unmarshal(fields["type"], &event.Type) != nil || checkWorkerType(event.Type) != nil {
		return Event{}, false
	}
	// Some JSON readers ignore the case of keys, so "Turn_ID" is ours as well.
	ours := []string{"version", "type", "seq", "message_id", "agent_id", "turn_id", "timestamp", "payload"}
	maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool {
		return slices.ContainsFunc(ours, func(name string) bool { return strings.EqualFold(key, name) })
	})
	return event, true
}

func checkWorkerType(eventType string) error {
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(eventType)), "task.") {
		return fault.Invalidf("only tasks itself writes task.* events").Hintf("use another type, such as %s", EventProgress)
	}
	return CheckName("event type", eventType)
}

// CleanJSON admits JSON from outside: valid, bounded in size and depth, and
// returned as valid UTF-8 with no byte order mark.
func CleanJSON(data []byte) ([]byte, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	switch {
	case len(data) > MaxEventBytes:
		return nil, fault.Invalidf("the JSON is longer than %s", units.Size(MaxEventBytes))
	case shapeOf(data).depth > MaxEventDepth:
		return nil, fault.Invalidf("the JSON is nested more than %d deep", MaxEventDepth)
	case !json.Valid(data):
		return nil, fault.Invalidf("%s is not valid JSON", textutil.Quote(string(data[:min(len(data), 1024)])))
	}
	return bytes.ToValidUTF8(data, []byte("\ufffd")), nil
}

// CountValues counts, near enough, the values in a valid JSON text.
func CountValues(data []byte) int { return shapeOf(data).values }

// shape is how deep a JSON value is nested, how many fields it has if it is an object, and how many
// values it holds in all.
type shape struct{ depth, width, values int }

func shapeOf(data []byte) (s shape) {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '[' || c == '{'):
			depth++
			s.values++
			s.depth = max(s.depth, depth)
		case !quoted && (c == ']' || c == '}'):
			depth--
		case !quoted && c == ',':
			s.values++
		case !quoted && c == ':' && depth == 1:
			s.width++
		}
	}
	return s
}
