package setup

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// longestCall bounds a hook's input, which holds a whole prompt or a tool's result.
const longestCall = units.Size(64 << 20)

// Call is one run of a hook by an agent.
type Call struct {
	event  string
	atStop bool
	// Muted means that the news must wait for another call.
	Muted bool
}

// ReadCall reads what the agent tells a hook. Empty input stands for a new prompt.
func (a *Agent) ReadCall(in io.Reader) (Call, error) {
	input, err := io.ReadAll(io.LimitReader(in, int64(longestCall)+1))
	switch {
	case err != nil:
		return Call{}, fault.Invalidf("cannot read the hook's input: %w", err)
	case len(input) > int(longestCall):
		return Call{}, fault.Invalidf("the hook's input is longer than %s", longestCall)
	case len(bytes.TrimSpace(input)) == 0:
		return Call{event: a.events.prompt}, nil
	}
	event := gjson.GetBytes(input, "hook_event_name").Str
	// At other events the agents drop what a hook says, and the news would be lost.
	heard := append(a.events.all(), "SessionStart")
	if !slices.Contains(heard, event) {
		return Call{}, fault.Invalidf("the hook_event_name on stdin is %s, and %s hears news only at %s", textutil.Quote(event), a.Name, strings.Join(heard, ", "))
	}
	// A subagent would take the news of the conversation that started it.
	inSubagent := gjson.GetBytes(input, "agent_id").Str != ""
	// News that cannot be marked as told would otherwise never let the agent stop.
	heldBefore := gjson.GetBytes(input, "stop_hook_active").Bool()
	return Call{event: event, atStop: event == a.events.stop, Muted: inSubagent || heldBefore}, nil
}

// Answer is a hook's output: context for the model or, at a stop, a reason to go on.
type Answer struct {
	Context  *addedContext `json:"hookSpecificOutput,omitempty"`
	Decision string        `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
}

type addedContext struct {
	Event string `json:"hookEventName"`
	Text  string `json:"additionalContext"`
}

// Answer makes the agent's model hear the news.
func (c Call) Answer(news string) Answer {
	if c.atStop {
		return Answer{Decision: "block", Reason: news}
	}
	return Answer{Context: &addedContext{c.event, news}}
}
