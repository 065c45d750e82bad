package commands

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// printer writes results to stdout, and notes and progress to stderr. An error in writing a
// result stays in out, and is reported when that is flushed.
type printer struct {
	Streams
	out   *bufio.Writer // Out
	meter *render.Meter // on Err, while there is progress to show
	json  bool
	field string
}

func (p *printer) screen() render.Screen { return render.ScreenOf(p.Out) }

// structured reports whether the caller wants JSON, or a field of it.
func (p *printer) structured() bool { return p.json || p.field != "" }

// show prints a document as JSON if that is wanted, and otherwise calls text.
func show[T any](p *printer, document T, text func()) error {
	if !p.structured() {
		text()
		return nil
	}
	line, err := textutil.JSONLine(document)
	if err != nil {
		return err
	}
	p.printJSON(line)
	return nil
}

// showNow is show for a caller who must know that the document was written.
func showNow[T any](p *printer, document T, text func()) error {
	if err := show(p, document, text); err != nil {
		return err
	}
	return p.out.Flush()
}

// showPartial is show for work of which some was done before it failed, if it did. JSON is
// one document, so there what was done travels with the failure.
func showPartial[T any](p *printer, document T, failure error, text func()) error {
	if failure == nil {
		return show(p, document, text)
	}
	if p.structured() {
		return exec.Partly(document, failure)
	}
	text()
	return failure
}

// silent is the text of a verb that has nothing to say when it succeeds.
func silent() {}

func (p *printer) printJSON(line []byte) {
	if p.field == "" {
		_, _ = p.out.Write(line) // the buffer keeps an error for exit to report
		return
	}
	value := gjson.GetBytes(line, p.field)
	switch {
	case value.Type == gjson.String:
		p.println(value.Str)
	case value.Exists():
		p.println(value.Raw)
	}
}

// println leaves an error in the buffer, for exit to report.
func (p *printer) println(text string) { _, _ = fmt.Fprintln(p.out, text) }

func (p *printer) printIDs(tasks []*exec.Task) {
	for _, t := range tasks {
		p.println(t.ID)
	}
}

func (p *printer) warn(err error) { p.noteError("warning: ", err) }

func (p *printer) noteError(label string, err error) {
	for _, part := range fault.Parts(err) {
		p.note("%s%s", label, part)
		if hint := fault.HintOf(part); hint != "" {
			p.printStderr(strings.Repeat(" ", len(notePrefix)) + hint)
		}
	}
}

const notePrefix = "tasks: "

// note says something on stderr.
func (p *printer) note(format string, args ...any) {
	p.printStderr(notePrefix + fmt.Sprintf(format, args...))
}

// printStderr drops an error in writing, which there is nowhere left to report.
func (p *printer) printStderr(line string) {
	p.meter.Aside(func() { _, _ = fmt.Fprintln(p.Err, render.Clean(line)) })
}
