package agent

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// interpreter applies a profile's selectors to the lines of one process, through all its turns.
type interpreter struct {
	profile        *task.Profile
	patterns       patterns
	ignoresAnswers bool

	messages messages
	tools    toolCalls
	meter    meter
	adviser  adviser
	unheard  unheard

	conversation string
	usage        usage
	failure      *task.Failure
	structured   json.RawMessage
	awaitsInput  bool // a turn has ended that no other follows; Stream.TurnEnded takes this
	finished     bool // its latest turn has ended
}

func newInterpreter(profile *task.Profile) *interpreter {
	compiled := patterns{}
	return &interpreter{
		profile:  profile,
		patterns: compiled,
		tools:    toolCalls{running: map[string]task.ToolCall{}, denied: map[string]bool{}},
		adviser:  adviser{advice: profile.Advice, patterns: compiled},
	}
}

const maxConversationID = 256

func (in *interpreter) readStdout(object string, update *task.WorkerUpdate) {
	in.read(&line{text: object, patterns: in.patterns, fields: map[string]string{}}, update)
}

func (in *interpreter) readStderr(text string, update *task.WorkerUpdate) {
	in.adviser.readStderr(text)
	in.read(&line{text: text, stderr: true, patterns: in.patterns}, update)
}

func (in *interpreter) read(l *line, update *task.WorkerUpdate) {
	if id := l.textOf(in.profile.Conversation); id != in.conversation && isConversationID(id) {
		in.conversation = id
		update.Conversation = id
	}
	if text := l.textOf(in.profile.Echo); text != "" {
		in.unheard.echoed(text)
	}
	if reason, retrying := l.firstText(in.profile.Retry); retrying {
		in.messages.close()
		update.Add(task.TurnRetrying(strings.TrimSpace(strings.ReplaceAll(reason, "\n", " "))))
	}
	if found := findUsage(l, in.profile.Usage); len(found) > 0 {
		in.usage = found
	}
	in.meter.read(l, in.profile, update)

	ended := l.matches(in.profile.TurnEnd)
	message, failed := l.firstText(in.profile.Failure)
	if failed {
		in.fail(message, update)
	} else if ended {
		in.failure = nil // the agent got past it
	}
	if !failed && !in.ignoresAnswers {
		in.readAnswer(l, ended, update)
	}
	startedTool := in.tools.read(l, in.profile, update)
	if startedTool {
		in.messages.close()
	}
	takesMessages := in.profile.Message != "" // only such an agent has a second turn
	if takesMessages && (startedTool || in.messages.open) {
		in.finished = false
	}
	if ended {
		in.endTurn(update)
	}
}

func (in *interpreter) endTurn(update *task.WorkerUpdate) {
	in.finished = true
	in.messages.endTurn()
	in.meter.endTurn()
	more := in.unheard.endTurn()
	in.awaitsInput = !more
	if in.ignoresAnswers {
		return
	}
	update.Add(task.TurnFinished())
	if more {
		update.SetActivity(task.ActivityMessage, "") // it is not idle
	} else if in.failure != nil { // or the last answer would pass for this turn's
		update.SetActivity(task.ActivityIdle, cmp.Or(in.failure.Message, string(in.failure.Code)))
	}
}

func (in *interpreter) readAnswer(l *line, endsTurn bool, update *task.WorkerUpdate) {
	if l.matches(in.profile.MessageStart) {
		in.messages.close()
	}
	if text := l.textOf(in.profile.Answer); text != "" {
		in.messages.whole(text, endsTurn, update)
	}
	if text := l.textOf(in.profile.Delta); text != "" {
		in.messages.piece(text, update)
	}
	for _, selector := range in.profile.Structured {
		if value, ok := l.pick(selector); ok && value.Type != gjson.Null && gjson.Valid(value.Raw) {
			in.structured = json.RawMessage(value.Raw)
			break
		}
	}
}

// isConversationID accepts what can be an argument, and cannot pass for a flag.
func isConversationID(id string) bool {
	return id != "" && id[0] != '-' && len(id) <= maxConversationID && !strings.ContainsRune(id, 0)
}

func (in *interpreter) fail(message string, update *task.WorkerUpdate) {
	if Overflows(in.profile, message) {
		in.failure = &task.Failure{Code: task.CodeContextLimit}
		in.messages.retract(message, update)
	} else if in.failure == nil || in.failure.Code != task.CodeContextLimit {
		message = cmp.Or(in.adviser.advise(message), message)
		in.failure = &task.Failure{Code: task.CodeTurnFailed, Message: textutil.Clip(message, task.MaxFailureLength)}
	}
}

func (in *interpreter) report() (report task.Report) {
	report.Structured = in.structured
	if in.usage != nil {
		report.Usage, _ = json.Marshal(in.usage) // each value was checked as it came
	}
	if in.failure != nil {
		report.Status = task.TurnFailed
		report.Error = *in.failure
	}
	return report
}
