package mock

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// request is what an agent has sent, in no vendor's format.
type request struct {
	model string
	tools []tool
	turns []turn
}

type tool struct{ name, namespace string }

type turn struct {
	role string // user, assistant, call, result, or a vendor's own
	text string
}

func (r *request) add(role, text string) { r.turns = append(r.turns, turn{role, text}) }

// find returns the tool whose name ends so. One that is not on offer is called all the same.
func (r request) find(suffix string) tool {
	for _, t := range r.tools {
		if strings.HasSuffix(t.name, suffix) {
			return t
		}
	}
	return tool{name: suffix}
}

func (r request) offers(name string) bool {
	return slices.ContainsFunc(r.tools, func(t tool) bool { return t.name == name })
}

// namedCall is the call of a step "call TOOL JSON".
func (r request) namedCall(s step) call {
	name, arguments, _ := strings.Cut(s.argument, " ")
	found := r.find(name)
	return call{found, arguments}
}

// String has a line for the tools, and one for each turn.
func (r request) String() string {
	var text strings.Builder
	text.WriteString("tools:")
	for _, t := range r.tools {
		text.WriteString(" " + t.name)
	}
	text.WriteString("\n")
	for _, t := range r.turns {
		text.WriteString(t.role + ": " + strings.ReplaceAll(t.text, "\n", `\n`) + "\n")
	}
	return text.String()
}

type step struct{ verb, argument string }

func (s step) isCall() bool {
	return slices.Contains([]string{"run", "write", "read", "call"}, s.verb)
}

// The last ]] of a run closes a step, so that its JSON may end in a list.
var stepPattern = regexp.MustCompile(`(?s)\[\[(say|stream|run|write|read|call|fail)\b ?(.*?\]*)\]\]`)

// dueSteps are the steps of the reply that the conversation has come to.
func (r request) dueSteps() []step {
	var script [][]string
	calls := 0
	for _, t := range r.turns {
		if steps := stepPattern.FindAllStringSubmatch(t.text, -1); t.role == "user" && steps != nil {
			script = steps
			calls = 0
		} else if t.role == "call" {
			calls++
		}
	}
	var due []step
	for _, match := range script {
		s := step{match[1], match[2]}
		if calls == 0 {
			due = append(due, s)
		}
		if s.isCall() {
			calls--
		}
	}
	if due == nil {
		return []step{{"say", "Done"}}
	}
	return due
}

// textOf flattens content that is a string, or a list of parts. A part with no text, such as
// an image, is named by its type.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var parts []string
	for _, part := range content.Array() {
		if text := part.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		} else {
			parts = append(parts, "<"+part.Get("type").Str+">")
		}
	}
	return strings.Join(parts, "\n")
}
