package render

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

type column struct {
	title string
	// On a terminal it is cut to maxWidth, and if need be down to minWidth. 0 means no cutting.
	minWidth, maxWidth int
	// spare columns are left out of a narrow terminal, the highest first.
	spare int
	// optional columns are left out when every cell is empty.
	optional bool
	// steady, if not 0, is the width that it wants whatever its cells hold.
	steady int
}

type cell struct {
	text  string
	style style
}

func cells(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].text = text
	}
	return row
}

const gutter = "  "

// table writes rows under their titles, with no borders, fitted to the screen.
func (s Screen) table(w io.Writer, columns []column, rows [][]cell) {
	widths := measure(columns, rows)
	if s.Terminal {
		fit(columns, widths, s.Width)
	}
	s.grid(w, columns, widths, rows)
}

// measure cleans the cells, and returns the width that each column wants, or 0 to leave it out.
func measure(columns []column, rows [][]cell) []int {
	widths := make([]int, len(columns))
	for i, c := range columns {
		for _, row := range rows {
			row[i].text = Clean(row[i].text)
			widths[i] = max(widths[i], widthOf(row[i].text))
		}
		widths[i] = c.widthFor(widths[i])
	}
	return widths
}

// widthFor is the width that the column wants, given that of its widest cell.
func (c column) widthFor(widest int) int {
	if widest == 0 && c.optional {
		return 0
	}
	return max(cmp.Or(c.steady, widest), widthOf(c.title))
}

func total(widths []int) int {
	sum := -len(gutter)
	for _, width := range widths {
		if width > 0 {
			sum += width + len(gutter)
		}
	}
	return sum
}

// fit drops spare columns until the rest can be cut to the room, and then cuts the widest
// of them, again and again. With nothing left to spare, it cuts whatever it must.
func fit(columns []column, widths []int, room int) {
	floors := make([]int, len(columns))
	for i, c := range columns {
		widths[i] = min(widths[i], max(cmp.Or(c.maxWidth, room), c.minWidth, 1))
		floors[i] = min(widths[i], cmp.Or(c.minWidth, widths[i]))
	}
	for total(floors) > room {
		i := highest(widths, func(i int) int { return columns[i].spare })
		if i < 0 {
			clear(floors)
			break
		}
		widths[i], floors[i] = 0, 0
	}
	widthIfCuttable := func(i int) int {
		if widths[i] == floors[i] {
			return 0
		}
		return widths[i]
	}
	for total(widths) > max(room, 1) {
		widest := highest(widths, widthIfCuttable)
		widths[widest]--
	}
}

// highest returns the last shown column with the highest score above 0, or -1.
func highest(widths []int, score func(column int) int) int {
	best, bestScore := -1, 1
	for i, width := range widths {
		if width > 0 && score(i) >= bestScore {
			best, bestScore = i, score(i)
		}
	}
	return best
}

// grid writes clean cells in columns of the given widths.
func (s Screen) grid(w io.Writer, columns []column, widths []int, rows [][]cell) {
	titles := make([]cell, len(columns))
	for i, c := range columns {
		titles[i] = cell{c.title, dim}
		if c.steady > 0 {
			titles[i].text = pad(c.title, widths[i])
		}
	}
	var text bytes.Buffer
	table := tablewriter.NewTable(&text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}})),
		tablewriter.WithPadding(tw.Padding{Right: gutter, Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone), tablewriter.WithRowAlignment(tw.AlignLeft), tablewriter.WithTrimSpace(tw.Off),
	)
	for _, row := range append([][]cell{titles}, rows...) {
		var shown []string
		for i, c := range row {
			if widths[i] > 0 {
				shown = append(shown, s.paint(c.style, cut(c.text, widths[i])))
			}
		}
		_ = table.Append(shown) // strings, into a buffer: neither this nor Render can fail
	}
	_ = table.Render()
	for line := range strings.Lines(text.String()) {
		_, _ = io.WriteString(w, strings.TrimRight(line, " \n")+"\n")
	}
}
