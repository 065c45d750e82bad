package agent

import (
	"bytes"
	"strings"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Stream reads an agent's output as it comes. Only Sent may be called from another goroutine.
type Stream struct {
	turn           *turn // nil for a worker that writes envelopes
	stdout, stderr LineSplitter
}

// maxPlainLine is the longest line of plain text that is read.
const maxPlainLine = 16 << 10

// NewStream starts reading one process of an agent.
func NewStream(a *task.Agent) *Stream {
	s := &Stream{stdout: LineSplitter{Limit: task.MaxEventBytes}, stderr: LineSplitter{Limit: maxPlainLine}}
	if a.HasProfile() {
		s.turn = newTurn(a.Profile)
	}
	return s
}

// IgnoreAnswers is for a profile's command that tends the conversation, and says nothing in it.
func (s *Stream) IgnoreAnswers() { s.turn.aside = true }

// Feed takes more of stdout, and returns what its whole lines said.
func (s *Stream) Feed(data []byte) (update task.WorkerUpdate) {
	skipped := s.stdout.Feed(data, func(line []byte) { s.read(line, &update) })
	update.DroppedEvents = skipped
	return update
}

// FeedStderr is Feed for stderr.
func (s *Stream) FeedStderr(data []byte) (update task.WorkerUpdate) {
	if s.turn == nil {
		return update
	}
	s.stderr.Feed(data, func(line []byte) {
		if text := plainText(line); text != "" {
			s.turn.readStderr(text, &update)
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
	update.Merge(new(s.FeedStderr([]byte("\n"))))
	return update
}

func (s *Stream) read(line []byte, update *task.WorkerUpdate) {
	line = bytes.TrimLeft(line, "\ufeff \t")
	if len(line) == 0 || line[0] != '{' {
		s.readPlain(line)
		return
	}
	if s.turn == nil {
		if event, ok := task.ParseEnvelope(line); ok {
			update.Add(event)
		}
	} else if clean, err := task.CleanJSON(line); err == nil { // gjson trusts its input
		s.turn.readStdout(string(clean), update)
	}
}

// readPlain keeps a line of stdout that is no event, because it may say why the agent cannot start.
func (s *Stream) readPlain(line []byte) {
	if s.turn == nil || len(line) > maxPlainLine {
		return
	}
	if text := plainText(line); text != "" {
		s.turn.adviser.lastStdout = text
	}
}

// Sent is called before a message is written to the agent. s may be nil.
func (s *Stream) Sent(text string) {
	if s != nil && s.turn != nil {
		s.turn.unheard.add(text)
	}
}

// TurnEnded reports whether, since the last call, a turn has ended that no other is to follow.
func (s *Stream) TurnEnded() bool {
	ended := s.turn != nil && s.turn.ended
	if ended {
		s.turn.ended = false
	}
	return ended
}

// Report is the failure, the usage and the structured result that a profile has found.
func (s *Stream) Report() task.Report {
	if s.turn == nil {
		return task.Report{}
	}
	return s.turn.report()
}

// Diagnosis explains the end of an agent that finished no turn. s may be nil.
func (s *Stream) Diagnosis() task.Diagnosis {
	if s == nil || s.turn == nil || s.turn.finishedOne {
		return task.Diagnosis{}
	}
	return task.Diagnosis{Unfinished: len(s.turn.profile.TurnEnd) > 0, Reason: s.turn.adviser.reason()}
}
