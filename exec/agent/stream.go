package agent

import (
	"bytes"
	"strings"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Stream reads an agent's output as it comes. Only Sent may be called from another goroutine.
type Stream struct {
	interpreter    *interpreter // nil for a worker that writes envelopes
	stdout, stderr LineSplitter
}

// maxPlainLine is the longest line of plain text that is read.
const maxPlainLine = 16 << 10

// NewStream starts reading one process of an agent.
func NewStream(a *task.Agent) *Stream {
	s := &Stream{stdout: LineSplitter{Limit: task.MaxEventBytes}, stderr: LineSplitter{Limit: maxPlainLine}}
	if a.HasProfile() {
		s.interpreter = newInterpreter(a.Profile)
	}
	return s
}

// IgnoreAnswers is for a profile's command that tends the conversation, and says nothing in it.
func (s *Stream) IgnoreAnswers() { s.interpreter.ignoresAnswers = true }

// Feed takes more of stdout, and returns what its whole lines said.
func (s *Stream) Feed(data []byte) (update task.WorkerUpdate) {
	skipped := s.stdout.Feed(data, func(line []byte) { s.read(line, &update) })
	update.DroppedEvents = skipped
	return update
}

// FeedStderr is Feed for stderr.
func (s *Stream) FeedStderr(data []byte) (update task.WorkerUpdate) {
	if s.interpreter == nil {
		return update
	}
	s.stderr.Feed(data, func(line []byte) {
		if text := plainText(line); text != "" {
			s.interpreter.readStderr(text, &update)
		}
	})
	return update
}

func plainText(line []byte) string {
	return strings.TrimSpace(textutil.PlainText(strings.ToValidUTF8(string(line), "\ufffd")))
}

// Flush returns what last lines with no newline said.
func (s *Stream) Flush() task.WorkerUpdate {
	update := s.Feed([]byte("\n"))
	fromStderr := s.FeedStderr([]byte("\n"))
	update.Merge(&fromStderr)
	return update
}

func (s *Stream) read(line []byte, update *task.WorkerUpdate) {
	line = bytes.TrimLeft(line, "\ufeff \t")
	if len(line) == 0 || line[0] != '{' {
		s.readPlain(line)
		return
	}
	if s.interpreter == nil {
		if event, ok := task.ParseEnvelope(line); ok {
			update.Add(event)
		}
	} else if clean, err := task.CleanJSON(line); err == nil { // gjson trusts its input
		s.interpreter.readStdout(string(clean), update)
	}
}

// readPlain keeps a line of stdout that is no event, because it may say why the agent cannot start.
func (s *Stream) readPlain(line []byte) {
	if s.interpreter == nil || len(line) > maxPlainLine {
		return
	}
	if text := plainText(line); text != "" {
		s.interpreter.adviser.lastStdout = text
	}
}

// Sent is called before a message is written to the agent. s may be nil.
func (s *Stream) Sent(text string) {
	if s != nil && s.interpreter != nil {
		s.interpreter.unheard.add(text)
	}
}

// TurnEnded reports whether, since the last call, a turn has ended that no other is to follow.
func (s *Stream) TurnEnded() bool {
	if s.interpreter == nil || !s.interpreter.awaitsInput {
		return false
	}
	s.interpreter.awaitsInput = false
	return true
}

// Report is the failure, the usage and the structured result that a profile has found.
func (s *Stream) Report() task.Report {
	if s.interpreter == nil {
		return task.Report{}
	}
	return s.interpreter.report()
}

// Diagnosis explains the end of an agent that did not finish its last turn. s may be nil.
func (s *Stream) Diagnosis() task.Diagnosis {
	if s == nil || s.interpreter == nil || s.interpreter.finished {
		return task.Diagnosis{}
	}
	return task.Diagnosis{Unfinished: len(s.interpreter.profile.TurnEnd) > 0, Reason: s.interpreter.adviser.reason()}
}
