package render

import (
	"io"
	"strings"
	"time"
)

// fullTable is the table of ls for a pipe or a file. Programs read it, so its columns and words
// stay. It may be very long, so it keeps of each row only the text.
type fullTable struct {
	layout  Layout
	now     time.Time
	columns []column
	widths  []int
	rows    []string // clean cells, which hold no control character, with a tab between them
}

func newFullTable(layout Layout, now time.Time) *fullTable {
	columns := []column{
		{title: "ID"}, ownerColumn(), {title: "NAME", optional: true}, {title: "STATUS"}, {title: "CREATED"}, {title: "RAN"},
		{title: "SPEND", optional: true}, {title: "DETAIL", optional: true}, {title: "TASK"},
	}
	return &fullTable{layout: layout, now: now, columns: columns, widths: make([]int, len(columns))}
}

func (t *fullTable) add(branches []branch) {
	for _, b := range branches {
		texts := []string{
			b.lines + b.ID, t.layout.owner(b.Task).text, b.Name, state(b.Task).text,
			relative(b.CreatedAt, t.now), ran(b.Task, t.now), briefSpend(b.Spend),
			withDenials(b.DeniedActions, withPorts(b.Task, detail(b.Task, t.now))), b.Title(),
		}
		for i, text := range texts {
			texts[i] = Clean(text)
			t.widths[i] = max(t.widths[i], widthOf(texts[i]))
		}
		t.rows = append(t.rows, strings.Join(texts, "\t"))
	}
}

func (t *fullTable) write(w io.Writer) {
	titles := make([]string, len(t.columns))
	for i, c := range t.columns {
		titles[i] = c.title
		t.widths[i] = c.widthFor(t.widths[i])
	}
	t.writeRow(w, titles)
	for _, row := range t.rows {
		t.writeRow(w, strings.Split(row, "\t"))
	}
}

func (t *fullTable) writeRow(w io.Writer, texts []string) {
	var line strings.Builder
	for i, text := range texts[:len(texts)-1] {
		if t.widths[i] > 0 {
			line.WriteString(pad(text, t.widths[i]+len(gutter)))
		}
	}
	line.WriteString(texts[len(texts)-1])
	_, _ = io.WriteString(w, strings.TrimRight(line.String(), " ")+"\n") // w keeps the error
}
