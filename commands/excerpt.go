package commands

import (
	"io"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/units"
)

// excerptPrinter prints one task's output, in one excerpt or in many.
type excerptPrinter struct {
	*printer
	query    output.Query
	to       io.Writer
	terminal bool
	endsLine bool // a last line gets a newline if it has none

	formatter   *output.Formatter // for text
	pager       *exec.Pager       // for JSON
	midLine     bool
	saidUndated bool
}

// fitQuery suits a query to the form of the output: JSON comes in pages of whole characters.
func (p *printer) fitQuery(query output.Query) output.Query {
	structured := p.structured()
	query.WholeCharacters = structured
	if structured && query.MaxBytes == units.Unset {
		query.MaxBytes = output.PageBytes
	}
	if query.MaxBytes == 0 {
		query.MaxBytes = units.Unset
	}
	if query.Follows && structured && query.Tail == units.Unset && !query.New { // page by page, from the start
		query.Since = max(query.Since, 0)
	}
	return query
}

func newExcerptPrinter(base *printer, to io.Writer, query output.Query) *excerptPrinter {
	p := &excerptPrinter{printer: base, query: query, to: to, terminal: base.screen().Terminal}
	p.begin()
	return p
}

func (p *excerptPrinter) begin() {
	p.pager = exec.NewPager(p.query)
	p.formatter = output.NewFormatter(p, p.query)
	if p.terminal {
		p.formatter.DateFrames()
	}
	p.saidUndated = false
}

// follower has the printer print a task's output as it comes.
func (p *excerptPrinter) follower(t *exec.Task) exec.Follower {
	return exec.Follower{Task: t, Query: p.query, Visit: p.print}
}

// restart goes on with another task.
func (p *excerptPrinter) restart(next *exec.Task) {
	if p.endLine() == nil && p.out.Flush() == nil { // else the error comes back with the next excerpt
		p.noteRestarted(next)
	}
	p.begin()
}

func (p *excerptPrinter) Write(data []byte) (int, error) {
	if len(data) > 0 {
		p.midLine = data[len(data)-1] != '\n'
	}
	return p.to.Write(data)
}

// endLine writes what is held of an unfinished line, and ends it.
func (p *excerptPrinter) endLine() error {
	if err := p.formatter.Flush(); err != nil || !p.midLine {
		return err
	}
	if prefixed, ok := p.to.(*render.Prefixed); ok {
		p.midLine = false
		return prefixed.Flush()
	}
	_, err := io.WriteString(p, "\n")
	return err
}

func (p *excerptPrinter) print(e *exec.Excerpt) error {
	if p.structured() {
		return p.printPage(e)
	}
	if err := p.printText(e); err != nil {
		return err
	}
	if err := p.out.Flush(); err != nil {
		return err
	}
	if p.formatter.Undated() && !p.saidUndated {
		p.saidUndated = true
		p.note("%s", e.UndatedNote())
	}
	return nil
}

func (p *excerptPrinter) printPage(e *exec.Excerpt) error {
	page, err := p.pager.Page(e)
	if err != nil {
		return err
	}
	if p.query.Follows && p.query.Grep != nil && page.Output == "" && page.Warning == "" && !e.Final() {
		return nil
	}
	return showNow(p.printer, page, silent)
}

func (p *excerptPrinter) printText(e *exec.Excerpt) error {
	if e.Replaces() {
		if err := p.endLine(); err != nil {
			return err
		}
	}
	if note := e.RestoredNote(); note != "" {
		p.note("%s", note)
	}
	if err := p.formatter.Write(e.Excerpt, p.noteGap); err != nil {
		return err
	}
	switch {
	case e.IsFollowed():
		return nil
	case p.endsLine || e.IsAnswer() && p.terminal:
		return p.endLine()
	}
	return p.formatter.Flush()
}
