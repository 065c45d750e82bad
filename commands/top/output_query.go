package top

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/task"
)

// How much of the end of a log is read: to follow it, and to scroll back or search.
const (
	liveLines, liveBytes = 200, 32 << 10
	deepLines, deepBytes = 10_000, 1 << 20
)

// screenTimeout gives up on a supervisor that is stopped, so that other tasks' output can be read.
const screenTimeout = time.Second

// outputQuery is what a reading of output looks for.
type outputQuery struct {
	key      task.Key
	status   task.Status
	terminal bool
	search   string
	deep     bool
}

// reading is the result of an outputQuery.
type reading struct {
	query outputQuery
	text  string
	end   int64 // of the log
	err   error
}

func (q outputQuery) wantsScreen() bool { return q.terminal && q.search == "" && !q.deep }

// read returns the last reading again if the log has not grown.
func (q outputQuery) read(m *exec.Manager, last reading) reading {
	r := reading{query: q}
	if q.wantsScreen() {
		r.text, r.err = readScreen(m, q.key)
		return r
	}
	query := output.NewQuery()
	query.Plain = true
	query.Tail = liveLines
	query.MaxBytes = liveBytes
	excerpt, err := m.Output.Read(q.key, query)
	if err != nil {
		r.err = err
		return r
	}
	r.end = excerpt.End()
	if last.query == q && last.end == r.end && last.err == nil {
		return last
	}
	if q.deep || q.search != "" {
		r.text, r.err = q.readDeep(m, query)
	} else {
		r.text, r.err = textOf(excerpt)
	}
	return r
}

func (q outputQuery) readDeep(m *exec.Manager, query output.Query) (text string, err error) {
	query.Tail = deepLines
	query.MaxBytes = deepBytes
	if q.search != "" {
		query.Grep, err = output.ParsePattern(q.search)
		if err != nil {
			return "", err
		}
	}
	excerpt, err := m.Output.Read(q.key, query)
	if err != nil {
		return "", err
	}
	return textOf(excerpt)
}

func textOf(excerpt *exec.Excerpt) (string, error) {
	page, err := excerpt.Page()
	if err != nil {
		return "", err
	}
	return page.Output, nil
}

func readScreen(m *exec.Manager, key task.Key) (string, error) {
	ctx, release := context.WithTimeout(context.Background(), screenTimeout)
	defer release()
	page, err := m.Terminals.Screen(ctx, key)
	if err != nil {
		return "", err
	}
	return page.Output, nil
}

// outputPane is the end of the selected task's output.
type outputPane struct {
	reading
	rows   []string // the text, fitted to the width
	back   int      // how many rows the user has scrolled up
	search *regexp.Regexp
	typed  string // the search, as the user gave it
}

// queryFor is what the pane should be showing.
func (p *outputPane) queryFor(t *exec.Task) outputQuery {
	q := outputQuery{key: task.KeyOf(t.Owner, t.ID), status: t.Status, terminal: t.HasTerminal(), deep: p.back > 0}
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
	p.back = 0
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
	p.back = max(p.back+rows, 0)
	if p.query.deep {
		p.back = min(p.back, max(len(p.rows)-height, 0))
	}
}

// part says what is shown, unless that is simply the end.
func (p *outputPane) part() string {
	var words []string
	if p.search != nil {
		words = append(words, "/"+p.typed)
	}
	if p.back > 0 && p.query.deep {
		words = append(words, fmt.Sprintf("%d more below", p.back))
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
	end := max(len(p.rows)-p.back, min(height, len(p.rows)))
	var lines []string
	for _, row := range p.rows[max(end-height, 0):end] {
		if p.search != nil {
			row = s.Highlight(row, p.search)
		}
		lines = append(lines, row)
	}
	return lines
}
