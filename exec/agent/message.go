package agent

import (
	"hash/maphash"
	"strings"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// messages makes one series of messages out of an agent's pieces of text and its whole texts.
// A whole text often repeats the pieces before it, and the end of a turn its last message.
type messages struct {
	open     bool // a piece of text continues the last message
	streamed bool // that has come in pieces only
	length   int
	hash     maphash.Hash // stands in for its text, which has no bound

	// The last two whole texts, if short: a provider's error may first come as one.
	last, beforeLast string
}

const maxRememberedText = 1 << 20

// close makes the next text a new message.
func (m *messages) close() {
	m.open = false
	m.streamed = false
}

// endTurn keeps only what retract needs.
func (m *messages) endTurn() { *m = messages{last: m.last, beforeLast: m.beforeLast} }

func (m *messages) piece(text string, update *task.WorkerUpdate) {
	if m.open {
		m.extend(text, update)
		return
	}
	m.start(text, update)
	m.streamed = true
}

func (m *messages) whole(text string, endsTurn bool, update *task.WorkerUpdate) {
	if (m.streamed || endsTurn) && m.begins(text) {
		m.extend(text[m.length:], update)
	} else {
		m.start(text, update)
	}
	update.SetAnswer(text) // the pieces may have passed the cap
	m.streamed = false
	m.beforeLast = m.last
	m.last = textutil.Clip(text, maxRememberedText)
}

// begins reports whether text starts with the last message.
func (m *messages) begins(text string) bool {
	return m.length > 0 && len(text) >= m.length && maphash.String(m.hash.Seed(), text[:m.length]) == m.hash.Sum64()
}

func (m *messages) start(text string, update *task.WorkerUpdate) {
	m.open = true
	m.length = len(text)
	m.hash.Reset()
	m.hash.WriteString(text)
	update.Add(task.MessageStarted(text))
}

func (m *messages) extend(text string, update *task.WorkerUpdate) {
	if text == "" {
		return
	}
	m.length += len(text)
	m.hash.WriteString(text)
	update.Add(task.MessageContinued(text))
}

// retract puts back the answer before the last, if the last was only the text of an error.
func (m *messages) retract(problem string, update *task.WorkerUpdate) {
	if m.last != "" && (strings.Contains(problem, m.last) || strings.Contains(m.last, problem)) {
		m.last = m.beforeLast
		update.SetAnswer(m.last)
	}
}
