package agent

import (
	"bytes"

	"tasks/taskfs/task"
)

// Stream reads an agent's stdout as it comes.
type Stream struct {
	turn     *turn // nil for a worker that writes envelopes
	partial  []byte
	overlong bool
	update   task.WorkerUpdate
}

// keptBuffer is the most that one long line may leave allocated.
const keptBuffer = 64 << 10

// NewStream starts reading one process of an agent.
func NewStream(a *task.Agent) *Stream {
	if !a.HasProfile() {
		return &Stream{}
	}
	return &Stream{turn: &turn{profile: a.Profile}}
}

// IgnoreAnswers is for a profile's command that tends the conversation, and says nothing in it.
func (s *Stream) IgnoreAnswers() { s.turn.aside = true }

// Feed takes more output, and returns what its whole lines said.
func (s *Stream) Feed(data []byte) task.WorkerUpdate {
	for line := range bytes.Lines(data) {
		s.overlong = s.overlong || len(s.partial)+len(line) > task.MaxEventBytes
		if s.overlong {
			s.partial = nil
		} else {
			s.partial = append(s.partial, line...)
		}
		if line[len(line)-1] == '\n' {
			s.endLine()
		}
	}
	update := s.update
	s.update = task.WorkerUpdate{}
	return update
}

// Flush returns what a last line with no newline said.
func (s *Stream) Flush() task.WorkerUpdate { return s.Feed([]byte("\n")) }

func (s *Stream) endLine() {
	if line := bytes.TrimLeft(s.partial, "\ufeff \t"); len(line) > 0 && line[0] == '{' {
		s.read(line)
	}
	s.partial = s.partial[:0]
	s.overlong = false
	if cap(s.partial) > keptBuffer {
		s.partial = nil
	}
}

func (s *Stream) read(line []byte) {
	if s.turn == nil {
		if event, ok := task.ParseEnvelope(line); ok {
			s.update.Add(event)
		}
	} else if clean, err := task.CleanJSON(line); err == nil { // gjson trusts its input
		s.turn.read(string(clean), &s.update)
	}
}

// TurnEnded reports whether a turn has ended since the last call.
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
