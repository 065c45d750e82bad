package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
)

// toolCalls reports the start and the end of each call once, however often a stream tells of them.
type toolCalls struct {
	running map[string]task.ToolCall // by id
	denied  map[string]bool
}

// read reports whether the line starts a call.
func (c *toolCalls) read(l *line, profile *task.Profile, update *task.WorkerUpdate) (started bool) {
	for value := range l.all(profile.ToolStart) {
		started = true
		c.start(parseCall(value), update)
	}
	for value := range l.all(profile.Denial) {
		c.deny(parseCall(value), update)
	}
	for value := range l.all(profile.ToolFailure) {
		c.finish(parseCall(value).ID, task.ToolFailed, update)
	}
	for value := range l.all(profile.ToolEnd) {
		c.finish(parseCall(value).ID, task.ToolSucceeded, update)
	}
	return started
}

func (c *toolCalls) start(call task.ToolCall, update *task.WorkerUpdate) {
	if _, known := c.running[call.ID]; known && call.ID != "" {
		return
	}
	remember(c.running, call.ID, call)
	update.Add(task.ToolStarted(call))
}

func (c *toolCalls) finish(id string, status task.ToolStatus, update *task.WorkerUpdate) {
	if call, known := c.running[id]; known {
		delete(c.running, id)
		update.Add(task.ToolFinished(call, status))
	}
}

// deny counts a call even if its start was not seen, as a subagent's is not.
func (c *toolCalls) deny(call task.ToolCall, update *task.WorkerUpdate) {
	if c.denied[call.ID] && call.ID != "" {
		return
	}
	remember(c.denied, call.ID, true)
	if _, known := c.running[call.ID]; !known {
		remember(c.running, call.ID, call)
	}
	c.finish(call.ID, task.ToolDenied, update)
}

// remember starts afresh when the map is full, so that no stream grows it without end.
func remember[T any](calls map[string]T, id string, value T) {
	if len(calls) >= task.MaxEventItems {
		clear(calls)
	}
	calls[id] = value
}

// parseCall reads an object with an id, a name and an input, or text that describes a call.
func parseCall(value gjson.Result) task.ToolCall {
	call := task.ToolCall{Input: value.String()}
	if value.IsObject() {
		call = task.ToolCall{ID: value.Get("id").String(), Name: value.Get("name").String(), Input: subject(value.Get("input"))}
	}
	call = call.Clipped()
	// Copies, which do not keep the whole line in memory.
	return task.ToolCall{ID: strings.Clone(call.ID), Name: strings.Clone(call.Name), Input: strings.Clone(call.Input)}
}

// subject is the part of a tool's input that tells a person most.
func subject(input gjson.Result) string {
	for _, key := range []string{"command", "file_path", "pattern", "path", "dir_path", "url", "query", "description"} {
		if value := input.Get(key); input.IsObject() && value.Type == gjson.String {
			return value.Str
		}
	}
	if input.IsObject() {
		return input.Raw
	}
	var words []string
	for item := range items(input) {
		words = append(words, item.String())
	}
	return strings.Join(words, " ")
}
