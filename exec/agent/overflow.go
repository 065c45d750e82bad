package agent

import (
	"slices"
	"strings"

	"tasks/taskfs/task"
)

// Overflows reports whether a failure's message says that the conversation is too long.
func Overflows(profile *task.Profile, message string) bool {
	message = strings.ToLower(message)
	signs := profile.Overflow
	if len(signs) == 0 {
		signs = overflowSigns()
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, strings.ToLower(sign)) })
}

// overflowSigns are how providers say that a conversation is too long, for a profile
// that lists no signs of its own.
func overflowSigns() []string {
	return []string{
		"prompt is too long", "input is too long", "context window", "context length", "context_length_exceeded",
		"context limit", "maximum number of tokens", "input token count",
	}
}
