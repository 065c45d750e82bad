package exec

import (
	"encoding/json"
	"fmt"
	"strings"

	"tasks/exec/output"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Page is the JSON of output.
type Page struct {
	ID             string          `json:"task_id"`
	Type           string          `json:"task_type"`
	Agent          string          `json:"agent,omitempty"`
	Status         task.Status     `json:"status"`
	Output         string          `json:"output"`
	NextCursor     int64           `json:"next_cursor"`
	Truncated      bool            `json:"truncated"`
	DroppedBytes   int64           `json:"dropped_bytes"`
	Warning        string          `json:"warning,omitempty"` // why output, or its times, are missing
	ExitCode       *int            `json:"exit_code,omitempty"`
	Error          *task.Failure   `json:"error,omitempty"`
	ShutdownOrigin task.Origin     `json:"shutdown_origin,omitempty"`
	Structured     json.RawMessage `json:"structured,omitempty"`
}

// Page reads the excerpt into memory, in the form that its query asked for.
func (e *Excerpt) Page() (*Page, error) { return NewPager(e.Query()).Page(e) }

// UndatedNote explains lines that lack the time that was asked for.
func (e *Excerpt) UndatedNote() string {
	return fmt.Sprintf("task %s has output without timestamps: an earlier release of tasks captured it, or they could not be stored", e.task.ID)
}

// Pager makes pages of one task's excerpts, in order.
type Pager struct {
	query     output.Query
	text      strings.Builder
	formatter *output.Formatter
}

// NewPager starts at the first excerpt of a query.
func NewPager(query output.Query) *Pager {
	p := &Pager{query: query}
	p.formatter = output.NewFormatter(&p.text, query)
	return p
}

// Page reads the next excerpt into memory.
func (p *Pager) Page(e *Excerpt) (*Page, error) {
	text, err := p.read(e)
	if err != nil {
		return nil, err
	}
	page := e.task.blankPage()
	page.Output = text
	page.NextCursor = e.End()
	page.Truncated = e.Truncated() || p.formatter.Clipped()
	page.DroppedBytes = e.Dropped()
	page.Warning = p.warning(e)
	return page, nil
}

// blankPage has what a page says of the task itself.
func (t *Task) blankPage() *Page {
	page := &Page{ID: t.ID, Type: t.Type, Agent: t.Agent, Status: t.Status}
	if r := t.Result; r != nil {
		page.ExitCode = r.ExitCode
		page.Error = r.Error
		page.ShutdownOrigin = r.ShutdownOrigin
		page.Structured = r.Structured
	}
	return page
}

func (p *Pager) read(e *Excerpt) (string, error) {
	p.text.Reset()
	if err := p.formatter.Write(e.Excerpt, nil); err != nil {
		return "", err
	}
	if p.query.Follows && p.query.Grep != nil && !e.Final() { // the rest of the line may match
		return p.text.String(), nil
	}
	err := p.formatter.Flush()
	return p.text.String(), err
}

func (p *Pager) warning(e *Excerpt) string {
	var warnings []string
	for _, gap := range e.Gaps() {
		warnings = append(warnings, fmt.Sprintf("%d bytes are missing: %s", gap.Bytes, gap.Cause))
	}
	if note := e.RestoredNote(); note != "" {
		warnings = append(warnings, note)
	}
	if p.formatter.Undated() {
		warnings = append(warnings, e.UndatedNote())
	}
	return textutil.Clip(strings.Join(warnings, "; "), task.MaxFailureLength)
}
