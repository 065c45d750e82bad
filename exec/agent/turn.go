package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// turn applies a profile's selectors to the lines of one process.
type turn struct {
	profile      *task.Profile
	conversation string
	usage        map[string]json.RawMessage
	failure      *task.Failure
	structured   json.RawMessage
	ended        bool
	aside        bool // what it prints is no answer
	answering    bool // it has begun an answer of its own

	// The last two answers, if short: a provider's error may first come as one.
	answer, answerBefore string
}

const (
	maxConversationID = 256
	maxUsageBytes     = 64 << 10
	maxRememberedText = 1 << 20
)

// overflowSigns are how providers say that a conversation is too long, for a profile
// that lists no signs of its own.
func overflowSigns() []string {
	return []string{
		"prompt is too long", "input is too long", "context window", "context length", "context_length_exceeded",
		"context limit", "maximum number of tokens", "input token count",
	}
}

func (t *turn) read(line string, update *task.WorkerUpdate) {
	if id, _ := firstText(t.profile.Conversation, line); id != t.conversation && isConversationID(id) {
		t.conversation, update.Conversation = id, id
	}
	t.readUsage(line)
	_, ended := firstText(t.profile.TurnEnd, line)
	t.ended = t.ended || ended
	if message, failed := firstText(t.profile.Failure, line); failed {
		t.fail(message, update)
		return
	}
	if ended {
		t.failure = nil // the agent got past it
	}
	if !t.aside {
		t.readAnswer(line, update)
	}
	t.answering = t.answering && !ended
}

func (t *turn) readAnswer(line string, update *task.WorkerUpdate) {
	if text, _ := firstText(t.profile.Answer, line); text != "" {
		t.answerBefore, t.answer, t.answering = t.answer, textutil.Clip(text, maxRememberedText), true
		update.SetAnswer(text)
	}
	switch text, _ := firstText(t.profile.Delta, line); {
	case t.answering:
		update.Answer = append(update.Answer, text...)
	case text != "":
		t.answering = true
		update.SetAnswer(text)
	}
	for _, selector := range t.profile.Structured {
		if value, ok := pick(selector, line); ok && value.Type != gjson.Null && gjson.Valid(value.Raw) {
			t.structured = json.RawMessage(value.Raw)
			break
		}
	}
}

// isConversationID accepts what can be an argument, and cannot pass for a flag.
func isConversationID(id string) bool {
	return id != "" && id[0] != '-' && len(id) <= maxConversationID && !strings.ContainsRune(id, 0)
}

func (t *turn) fail(message string, update *task.WorkerUpdate) {
	if t.overflows(message) {
		t.failure = &task.Failure{Code: task.CodeContextLimit}
		if t.answer != "" && (strings.Contains(message, t.answer) || strings.Contains(t.answer, message)) {
			t.answer = t.answerBefore
			update.SetAnswer(t.answer)
		}
	} else if t.failure == nil || t.failure.Code != task.CodeContextLimit {
		t.failure = &task.Failure{Code: task.CodeTurnFailed, Message: textutil.Clip(message, task.MaxFailureLength)}
	}
}

func (t *turn) overflows(message string) bool { return Overflows(t.profile, message) }

// Overflows reports whether a failure's message says that the conversation is too long.
func Overflows(profile *task.Profile, message string) bool {
	signs, message := profile.Overflow, strings.ToLower(message)
	if len(signs) == 0 {
		signs = overflowSigns()
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, strings.ToLower(sign)) })
}

// readUsage merges what the selectors find in a line: an object's fields, or any other
// value under the last part of its path.
func (t *turn) readUsage(line string) {
	usage := map[string]json.RawMessage{}
	for _, selector := range t.profile.Usage {
		switch value, ok := pick(selector, line); {
		case !ok || !value.Exists() || len(value.Raw) > maxUsageBytes || !gjson.Valid(value.Raw):
		case value.IsObject():
			_ = json.Unmarshal([]byte(value.Raw), &usage) // a valid object always fits
		default:
			usage[selector.Path[strings.LastIndexByte(selector.Path, '.')+1:]] = json.RawMessage(value.Raw)
		}
	}
	if len(usage) > 0 {
		t.usage = usage
	}
}

func (t *turn) report() (report task.Report) {
	report.Structured = t.structured
	if t.usage != nil {
		report.Usage, _ = json.Marshal(t.usage) // each value was checked as it came
	}
	if t.failure != nil {
		report.Status, report.Error = task.TurnFailed, *t.failure
	}
	return report
}

// pick reports whether a selector applies to a line. One with no condition applies
// where its path exists.
func pick(selector task.Selector, line string) (gjson.Result, bool) {
	for path, want := range selector.When {
		if gjson.Get(line, path).String() != want {
			return gjson.Result{}, false
		}
	}
	value := gjson.Get(line, selector.Path)
	return value, len(selector.When) > 0 || value.Exists()
}

// firstText returns the first text that a selector finds, a list being joined by
// newlines, and whether any selector applied.
func firstText(selectors []task.Selector, line string) (text string, applied bool) {
	for _, selector := range selectors {
		value, ok := pick(selector, line)
		if !ok {
			continue
		}
		applied = true
		var parts []string
		for _, part := range value.Array() {
			parts = append(parts, part.String())
		}
		if text = strings.Join(parts, "\n"); text != "" {
			break
		}
	}
	return text, applied
}
