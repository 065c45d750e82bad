package top

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/task"
)

// outputPane is the end of the selected task's output.
type outputPane struct {
	reading
	rows     []string // the text, fitted to the width
	scrolled int      // how many rows the user has scrolled up
	search   *regexp.Regexp
	typed    string // the search, as the user gave it
}

// queryFor is what the pane should be showing.
func (p *outputPane) queryFor(t *exec.Task) outputQuery {
	q := outputQuery{key: t.Key(), status: t.Status, terminal: t.HasTerminal(), deep: p.scrolled > 0}
	if p.search != nil {
		q.search = p.search.String()
	}
	return q
}

// settled reports whether there is nothing more to read. Text that the user has scrolled
// back in stands still.
func (p *outputPane) settled(q outputQuery) bool {
	if q.deep && p.query.deep {
		return q.key == p.query.key && q.search == p.query.search
	}
	return q == p.query && q.status != task.Running
}

// setSearch takes a regular expression. One with no capital matches either case.
func (p *outputPane) setSearch(typed string) error {
	var search *regexp.Regexp
	if typed != "" {
		if _, err := output.ParsePattern(typed); err != nil { // its error quotes only what was typed
			return err
		}
		pattern := typed
		if typed == strings.ToLower(typed) {
			pattern = "(?i)" + typed
		}
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return err
		}
		search = compiled
	}
	p.search = search
	p.typed = typed
	p.scrolled = 0
	return nil
}

// fit wraps a log's lines. Those of a screen are left to be cut, which keeps its shape.
func (p *outputPane) fit(width int) {
	p.rows = nil
	for line := range strings.Lines(p.text) {
		line = render.Clean(expandTabs(strings.TrimSuffix(line, "\n")))
		if p.query.wantsScreen() || len(line) <= width {
			p.rows = append(p.rows, line)
		} else {
			p.rows = append(p.rows, wrap(line, width)...)
		}
	}
}

func wrap(line string, width int) []string {
	return strings.Split(ansi.HardwrapWc(line, width, true), "\n")
}

func expandTabs(line string) string {
	const tabStop = 8
	if !strings.Contains(line, "\t") {
		return line
	}
	var expanded strings.Builder
	spaces := 0
	for field := range strings.SplitSeq(line, "\t") {
		expanded.WriteString(strings.Repeat(" ", spaces) + field)
		spaces = tabStop - ansi.StringWidthWc(field)%tabStop
	}
	return expanded.String()
}

// scroll goes up by rows. How far it can go is known only once the deeper reading has come.
func (p *outputPane) scroll(rows, height int) {
	p.scrolled = max(p.scrolled+rows, 0)
	if p.query.deep {
		p.scrolled = min(p.scrolled, max(len(p.rows)-height, 0))
	}
}

// part says what is shown, unless that is simply the end.
func (p *outputPane) part() string {
	var words []string
	if p.search != nil {
		words = append(words, "/"+p.typed)
	}
	if p.scrolled > 0 && p.query.deep {
		words = append(words, fmt.Sprintf("%d more below", p.scrolled))
	}
	return strings.Join(words, ", ")
}

func (p *outputPane) lines(s render.Screen, height int) []string {
	switch {
	case p.err != nil:
		return wrap(render.Clean(p.err.Error()), s.Width)
	case len(p.rows) == 0 && p.query.search != "":
		return []string{s.Dim("no line matches")}
	case len(p.rows) == 0 && p.query.status != "":
		return []string{s.Dim("no output")}
	}
	end := max(len(p.rows)-p.scrolled, min(height, len(p.rows)))
	var lines []string
	for _, row := range p.rows[max(end-height, 0):end] {
		if p.search != nil {
			row = s.Highlight(row, p.search)
		}
		lines = append(lines, row)
	}
	return lines
}
