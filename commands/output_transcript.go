package commands

import (
	"context"
	"fmt"
	"io"
	"strings"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// transcriptPage is the JSON of output --transcript.
type transcriptPage struct {
	ID        string `json:"task_id"`
	Output    string `json:"output"`
	Truncated bool   `json:"truncated"`
}

// transcriptPrinter gathers a transcript, and prints it whenever no more events are there to read.
type transcriptPrinter struct {
	*outputOptions
	id   string
	text strings.Builder // the events are capped, so this is too
}

func (o *outputOptions) printTranscript(ctx context.Context, m *exec.Manager, ref string) error {
	t, err := m.Status(ref)
	if err != nil {
		return err
	}
	if t.Agent == "" {
		return fault.Refusedf("task %s has no transcript: it is not an agent", t.ID).Hintf("try: tasks output %s", t.ID)
	}
	for {
		ended, err := o.printTranscriptOf(ctx, m, t)
		if err != nil || !o.follow || ref != t.Name {
			return err
		}
		t, err = m.Output.RestartOf(ended)
		if t == nil {
			return err
		}
		o.noteRestarted(t)
	}
}

// printTranscriptOf returns the task as it is afterwards.
func (o *outputOptions) printTranscriptOf(ctx context.Context, m *exec.Manager, t *exec.Task) (*exec.Task, error) {
	screen := o.screen()
	if o.structured() || o.query.Plain {
		screen = render.Screen{}
	}
	transcript := render.NewTranscript(screen)
	p := &transcriptPrinter{outputOptions: o, id: t.ID}
	key := t.Key()
	err := m.Events.Read(o.whileRead(ctx), key, exec.EventQuery{Follow: o.follow}, func(event exec.Event) error {
		p.text.WriteString(transcript.Event(event))
		return nil
	}, p.flushIfAny)
	if err != nil {
		return nil, err
	}
	if !transcript.Spoke() { // a worker may give its answer in one piece, and with no event
		answer, err := readAnswer(m, key)
		if err != nil {
			return nil, err
		}
		p.text.WriteString(transcript.Say(task.Delta{Text: answer, StartsMessage: true}))
	}
	p.text.WriteString(transcript.EndLine())
	if err := p.flush(); err != nil {
		return nil, err
	}
	return o.warnOfDropped(m, t.ID)
}

func readAnswer(m *exec.Manager, key task.Key) (string, error) {
	excerpt, err := m.Output.Read(key, output.NewQuery())
	if err != nil {
		return "", err
	}
	return excerpt.Text()
}

func (o *outputOptions) warnOfDropped(m *exec.Manager, id string) (*exec.Task, error) {
	t, err := m.Status(id)
	if err == nil && t.DroppedEvents() > 0 {
		o.warn(fmt.Errorf("the transcript lacks %d events, which were dropped at the cap", t.DroppedEvents()))
	}
	return t, err
}

func (p *transcriptPrinter) flushIfAny() error {
	if p.text.Len() == 0 {
		return nil
	}
	return p.flush()
}

func (p *transcriptPrinter) flush() error {
	whole := p.text.String()
	p.text.Reset()
	text := whole
	if limit := p.effectiveQuery().MaxBytes; limit != units.Unset && int64(len(text)) > int64(limit) {
		text = textutil.Tail(text, int(limit))
	}
	if p.structured() {
		return showNow(p.printer, transcriptPage{p.id, text, len(text) < len(whole)}, silent)
	}
	if _, err := io.WriteString(p.out, text); err != nil {
		return err
	}
	return p.out.Flush()
}
