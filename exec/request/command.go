package request

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// maxCommandWords bounds the memory that decoding takes. No kernel passes a program so many.
const maxCommandWords = 1 << 20

// SetCommand takes a program and its arguments from a JSON array.
func (r *Request) SetCommand(array gjson.Result) error {
	if option.Exceeds(array, maxCommandWords) {
		return fault.Invalidf("command takes at most %d values", maxCommandWords)
	}
	words, err := option.Texts(array)
	if err != nil {
		return fmt.Errorf("command: %w", err)
	}
	r.Command = textutil.Strings[textutil.Bytes](words)
	return nil
}

// HasProfileAgent reports whether the request names an agent that a profile describes: any but
// an envelope worker.
func (r *Request) HasProfileAgent() bool {
	return r.AgentName != "" && r.AgentName != task.EnvelopeAgent
}

// agentBringsCommand reports whether the program is the profile's. That of acp has none.
func (r *Request) agentBringsCommand() bool {
	return r.HasProfileAgent() && r.AgentName != task.ACPAgent
}

// CheckLine refuses a shell line for an agent that has its own command.
func (r *Request) CheckLine() error {
	if r.agentBringsCommand() {
		return fault.Invalidf("the agent %s has its own command, so -c cannot be used", r.AgentName).Hintf("use --prompt TEXT")
	}
	return nil
}

// Describe is a request's command as one would type it. For an agent that is its name and prompt.
func (r *Request) Describe() string {
	if r.HasProfileAgent() {
		return textutil.ShellLine(slices.Concat([]string{r.AgentName}, textutil.Strings[string](r.Command), []string{string(r.Prompt)}))
	}
	return r.CommandLine()
}
