package top

import (
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tasks/commands/render"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// messageTime is how long a message hides the hints.
const messageTime = 4 * time.Second

// footer is the last line: a question, a prompt, a message, or else hints.
type footer struct {
	question *question
	prompt   *prompt
	message  string
	failed   bool // a failure stays until the next key
	saidAt   time.Time
}

// question is answered with y. Any other key declines.
type question struct {
	text    string
	subject string // shown in place of the panes, if it is too much for a line
	yes     func() tea.Cmd
}

// prompt is a line being typed.
type prompt struct {
	label, text string
	changed     func(text string) tea.Cmd // optional; Esc changes the text to nothing
	entered     func(text string) tea.Cmd // optional
	repeats     bool                      // it stays open after Enter
}

func (f *footer) say(message string) {
	f.message = message
	f.failed = false
	f.saidAt = time.Now()
}

func (f *footer) fail(err error) {
	f.message = err.Error()
	if hint := fault.HintOf(err); hint != "" {
		f.message += "; " + hint
	}
	f.failed = true
}

func (f *footer) answer(key tea.KeyPressMsg) tea.Cmd {
	asked := f.question
	f.question = nil
	if strings.EqualFold(key.Text, "y") {
		return asked.yes()
	}
	return nil
}

func (f *footer) edit(key tea.KeyPressMsg) tea.Cmd {
	p := f.prompt
	switch key.String() {
	case "enter":
		text := p.text
		p.text = ""
		if !p.repeats {
			f.prompt = nil
		}
		if p.entered == nil {
			return nil
		}
		return p.entered(text)
	case "esc", "ctrl+c", `ctrl+\`:
		f.prompt = nil
		return p.set("")
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(p.text)
		return p.set(p.text[:len(p.text)-size])
	case "ctrl+w":
		return p.set(p.text[:strings.LastIndex(strings.TrimRight(p.text, " "), " ")+1])
	case "ctrl+u":
		return p.set("")
	}
	return p.set(p.text + key.Text)
}

func (p *prompt) set(text string) tea.Cmd {
	p.text = textutil.Clip(text, task.MaxMessageBytes)
	if p.changed == nil {
		return nil
	}
	return p.changed(p.text)
}

func (f *footer) line(s render.Screen, hints string) string {
	switch {
	case f.question != nil:
		const choices = "? y/N"
		return s.Notice(ansi.TruncateWc(render.Clean(f.question.text), s.Width-len(choices), "…") + choices)
	case f.message != "" && f.failed:
		return s.Alarm(render.Clean(f.message))
	case f.prompt != nil:
		line := s.Bold(f.prompt.label) + render.Clean(f.prompt.text) + "█"
		return ansi.TruncateLeftWc(line, ansi.StringWidthWc(line)-s.Width, "")
	case f.message != "" && time.Since(f.saidAt) < messageTime:
		return render.Clean(f.message)
	}
	return hints
}
