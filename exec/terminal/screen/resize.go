package screen

import (
	"slices"

	uv "github.com/charmbracelet/ultraviolet"
)

// resize wraps the main screen's lines anew. The alternate screen is only cut or padded: its
// program draws it again.
func (g *grid) resize(size Size) {
	text := g.main.unwrap(g.page == g.main && g.wrapNext)
	g.size = size
	g.top, g.bottom = 0, size.Rows
	g.wrapNext = false
	g.main.cells = g.newCells()
	at := g.main.fill(text.wrap(size.Columns))
	if g.page == g.main {
		g.alternate = nil
		g.restore(savedCursor{at, g.pen})
		return
	}
	g.main.saved.at = at
	g.main.send("\x1b[%d;%dH", at.Y+1, at.X+1)
	g.alternate.cells.Resize(size.Columns, size.Rows)
}

// flow is a page's text with its history, as lines of any length.
type flow struct {
	lines  []uv.Line
	cursor uv.Position
	first  int // no line before this one is to be on the screen
}

func (p *page) unwrap(pastLastColumn bool) flow {
	rows := slices.Clone(p.cells.Scrollback().Lines())
	history := len(rows)
	at := p.cursor().Add(uv.Pos(0, history))
	if pastLastColumn {
		at.X++
	}
	for y := range p.cells.Height() {
		rows = append(rows, trimmed(p.row(y)))
	}
	full := true
	for len(rows) > at.Y+1 && len(rows[len(rows)-1]) == 0 {
		rows = rows[:len(rows)-1]
		full = false
	}
	var f flow
	continues := false
	for y, row := range rows {
		if !continues {
			f.lines = append(f.lines, nil)
		}
		n := len(f.lines) - 1
		if y == history && !full { // what has been cleared away does not come back
			f.first = n
		}
		if y == at.Y {
			f.cursor = uv.Pos(len(f.lines[n])+at.X, n)
		}
		continues = false
		for _, cell := range row {
			continues = continues || cell.Link.Params == continued
			cell.Link = uv.Link{}
			f.lines[n] = append(f.lines[n], cell)
		}
	}
	return f
}

// wrap breaks the lines into rows.
func (f flow) wrap(columns int) (rows flow) {
	for n, line := range f.lines {
		if n == f.first {
			rows.first = len(rows.lines)
		}
		for start := 0; ; {
			if n == f.cursor.Y && f.cursor.X >= start {
				rows.cursor = uv.Pos(f.cursor.X-start, len(rows.lines))
			}
			end := start + columns
			if end >= len(line) {
				rows.lines = append(rows.lines, line[start:])
				break
			}
			if line[end].Width == 0 { // a wide character is not split
				end--
			}
			last := end - 1
			if line[last].Width == 0 && last > start {
				last--
			}
			line[last].Link.Params = continued
			rows.lines = append(rows.lines, line[start:end])
			start = end
		}
	}
	return rows
}

// fill puts rows on a blank page, and returns where their cursor is.
func (p *page) fill(rows flow) uv.Position {
	height := p.cells.Height()
	top := min(max(rows.first, len(rows.lines)-height), rows.cursor.Y)
	for _, row := range rows.lines[max(top-historyRows, 0):top] {
		p.cells.Scrollback().Push(row)
	}
	for y, row := range rows.lines[top:min(top+height, len(rows.lines))] {
		p.put(0, y, row)
	}
	return rows.cursor.Sub(uv.Pos(0, top))
}

// trimmed is a row without the blank cells at its end.
func trimmed(row uv.Line) uv.Line {
	for len(row) > 0 && row[len(row)-1].Equal(&uv.EmptyCell) {
		row = row[:len(row)-1]
	}
	return row
}
