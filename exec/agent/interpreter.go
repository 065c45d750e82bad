package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// turn applies a profile's selectors to the lines of one process.
type turn struct {
	profile  *task.Profile
	patterns patterns
	aside    bool // what it prints is no answer

	messages messages
	tools    toolCalls
	meter    meter
	adviser  adviser
	unheard  unheard

	conversation string
	usage        map[string]json.RawMessage
	failure      *task.Failure
	structured   json.RawMessage
	ended        bool // since Stream.TurnEnded last asked
	finishedOne  bool
}

func newTurn(profile *task.Profile) *turn {
	compiled := patterns{}
	return &turn{
		profile:  profile,
		patterns: compiled,
		tools:    toolCalls{running: map[string]task.ToolCall{}, denied: map[string]bool{}},
		adviser:  adviser{advice: profile.Advice, patterns: compiled},
	}
}

const (
	maxConversationID = 256
	maxUsageBytes     = 64 << 10
)

// overflowSigns are how providers say that a conversation is too long, for a profile
// that lists no signs of its own.
func overflowSigns() []string {
	return []string{
		"prompt is too long", "input is too long", "context window", "context length", "context_length_exceeded",
		"context limit", "maximum number of tokens", "input token count",
	}
}

func (t *turn) readStdout(object string, update *task.WorkerUpdate) {
	t.read(&line{text: object, patterns: t.patterns, fields: map[string]string{}}, update)
}

func (t *turn) readStderr(text string, update *task.WorkerUpdate) {
	t.adviser.readStderr(text)
	t.read(&line{text: text, stderr: true, patterns: t.patterns}, update)
}

func (t *turn) read(l *line, update *task.WorkerUpdate) {
	if id, _ := l.firstText(t.profile.Conversation); id != t.conversation && isConversationID(id) {
		t.conversation = id
		update.Conversation = id
	}
	if text, _ := l.firstText(t.profile.Echo); text != "" {
		t.unheard.echoed(text)
	}
	if reason, retrying := l.firstText(t.profile.Retry); retrying {
		t.messages.close()
		update.Add(task.TurnRetrying(strings.TrimSpace(strings.ReplaceAll(reason, "\n", " "))))
	}
	t.readUsage(l)
	t.meter.read(l, t.profile, update)

	_, ended := l.firstText(t.profile.TurnEnd)
	message, failed := l.firstText(t.profile.Failure)
	if failed {
		t.fail(message, update)
	} else if ended {
		t.failure = nil // the agent got past it
	}
	if !failed && !t.aside {
		t.readAnswer(l, ended, update)
	}
	if t.tools.read(l, t.profile, update) {
		t.messages.close()
	}
	if ended {
		t.end(update)
	}
}

func (t *turn) end(update *task.WorkerUpdate) {
	t.finishedOne = true
	t.messages = messages{last: t.messages.last, beforeLast: t.messages.beforeLast}
	t.meter.endTurn()
	more := t.unheard.endTurn()
	t.ended = !more
	if t.aside {
		return
	}
	update.Add(task.TurnFinished())
	if more {
		update.SetActivity(task.ActivityMessage, "") // it is not idle
	}
}

func (t *turn) readAnswer(l *line, endsTurn bool, update *task.WorkerUpdate) {
	if _, starts := l.firstText(t.profile.MessageStart); starts {
		t.messages.close()
	}
	if text, _ := l.firstText(t.profile.Answer); text != "" {
		t.messages.whole(text, endsTurn, update)
	}
	if text, _ := l.firstText(t.profile.Delta); text != "" {
		t.messages.piece(text, update)
	}
	for _, selector := range t.profile.Structured {
		if value, ok := l.pick(selector); ok && value.Type != gjson.Null && gjson.Valid(value.Raw) {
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
	if Overflows(t.profile, message) {
		t.failure = &task.Failure{Code: task.CodeContextLimit}
		t.messages.retract(message, update)
	} else if t.failure == nil || t.failure.Code != task.CodeContextLimit {
		message = cmp.Or(t.adviser.advise(message), message)
		t.failure = &task.Failure{Code: task.CodeTurnFailed, Message: textutil.Clip(message, task.MaxFailureLength)}
	}
}

// Overflows reports whether a failure's message says that the conversation is too long.
func Overflows(profile *task.Profile, message string) bool {
	message = strings.ToLower(message)
	signs := profile.Overflow
	if len(signs) == 0 {
		signs = overflowSigns()
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, strings.ToLower(sign)) })
}

// readUsage merges what the selectors find in a line: an object's fields, or any other
// value under the last part of its path.
func (t *turn) readUsage(l *line) {
	usage := map[string]json.RawMessage{}
	for _, selector := range t.profile.Usage {
		value, ok := l.pick(selector)
		switch {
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
		report.Status = task.TurnFailed
		report.Error = *t.failure
	}
	return report
}
