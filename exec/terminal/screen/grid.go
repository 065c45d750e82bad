package screen

import (
	"fmt"
	"io"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// grid draws filtered output. An emulator holds the cells of each screen, and moves, erases and
// scrolls them. The grid keeps the state that a redraw needs and the emulator hides, and does
// itself what the emulator does unlike real terminals: wrapping (text.go), resizing (resize.go)
// and the alternate screen.
type grid struct {
	*page                 // the one in use
	main, alternate *page // the latter is nil until it is first used

	size        Size
	modes       modes
	pen         uv.Style
	top, bottom int  // the rows that scroll are from top up to bottom
	wrapNext    bool // the last column has been written, and the cursor waits there
}

// page is the main or the alternate screen.
type page struct {
	cells *vt.Emulator
	saved savedCursor
	dirty bool // it is yet to be cleared
}

type savedCursor struct {
	at  uv.Position
	pen uv.Style
}

// historyRows are kept above the main screen, for when it grows.
const historyRows = 100

func newGrid(size Size) *grid {
	g := &grid{size: size, modes: defaultModes(), bottom: size.Rows}
	g.main = &page{cells: g.newCells()}
	g.page = g.main
	return g
}

func (g *grid) newCells() *vt.Emulator {
	cells := vt.NewEmulator(g.size.Columns, g.size.Rows)
	cells.SetScrollbackSize(historyRows)
	if replies, ok := cells.InputPipe().(io.Closer); ok {
		_ = replies.Close() // it cannot fail; left open, a reply would block for want of a reader
	}
	cells.RegisterCsiHandler('m', func(params ansi.Params) (handled bool) {
		uv.ReadStyle(params, &g.pen)
		return false
	})
	(&page{cells: cells}).write([]byte(noWrap)) // see text.go
	return cells
}

// write cannot fail: an emulator refuses only once it is closed.
func (p *page) write(output []byte) { _, _ = p.cells.Write(output) }

func (p *page) send(format string, args ...any) { p.write(fmt.Appendf(nil, format, args...)) }

func (p *page) cursor() uv.Position { return p.cells.CursorPosition() }

func (p *page) row(y int) uv.Line {
	row := make(uv.Line, p.cells.Width())
	for x := range row {
		row[x] = *p.cells.CellAt(x, y)
	}
	return row
}

func (g *grid) restore(c savedCursor) {
	g.write(appendCursor(nil, c))
	g.wrapNext = false
}

// setState takes in a token that changes no cell, and reports whether t was one.
func (g *grid) setState(t token) bool {
	if t.kind != escape && t.kind != csi {
		return t.kind == osc || t.final == bel
	}
	switch t.final {
	case 'm':
		g.write(t.raw)
	case 'h', 'l':
		g.setMode(t)
	case 'q':
		g.modes.cursorStyle = t.numbers()[0]
	case 'r':
		g.setMargins(t.pair())
	case '=', '>':
		g.modes.keypad = t.final == '='
	case '7':
		g.saved = savedCursor{g.cursor(), g.pen}
	case '8':
		g.restore(g.saved)
	default:
		return false
	}
	return true
}

func (g *grid) setMode(t token) {
	on := t.final == 'h'
	if t.private == 0 {
		g.modes.insert = on
		return
	}
	mode := t.numbers()[0]
	g.modes.setPrivate(mode, on)
	if mode == modeAlternate {
		g.useAlternate(on)
	}
}

func (g *grid) setMargins(top, bottom int) {
	top = max(top, 1)
	if bottom, valid := bottomMargin(top, bottom, g.size.Rows); valid {
		g.top, g.bottom = top-1, bottom
		g.send("\x1b[%d;%dr", top, bottom)
		g.wrapNext = false
	}
}

// bottomMargin is the one that a screen takes for those asked, unless it ignores both.
func bottomMargin(top, bottom, rows int) (row int, valid bool) {
	if bottom == 0 || bottom > rows {
		bottom = rows
	}
	return bottom, top < bottom
}

func (g *grid) useAlternate(on bool) {
	if on == (g.page != g.main) {
		return
	}
	if on && g.alternate == nil {
		g.alternate = &page{cells: g.newCells()}
		g.alternate.cells.SetScrollbackSize(1)
	}
	if on {
		g.main.saved = savedCursor{g.cursor(), g.pen}
		g.page = g.alternate
		g.dirty = true // clearing costs, so it waits until the budget allows
	} else {
		g.page = g.main
	}
	g.send("\x1b[%d;%dr", g.top+1, g.bottom)
	g.restore(g.main.saved)
}

// clean clears a page that has just come into use, and returns the cost.
func (g *grid) clean() (cost int) {
	if !g.dirty {
		return 0
	}
	g.dirty = false
	g.send("\x1b[3J")
	return g.size.cells()
}

// draw takes in any other token, and returns what that cost.
func (g *grid) draw(t token) (cost int) {
	cost = g.clean()
	switch t.kind {
	case ascii:
		return cost + g.printASCII(t.raw)
	case character:
		return cost + g.printCharacter(t.raw)
	case csi:
		return cost + g.drawCSI(t)
	}
	switch {
	case t.final == '\b' && g.wrapNext: // as in tmux, where the cursor is past the last column
	case t.final == '\t' && g.wrapNext:
		return cost
	default:
		g.write(t.raw)
	}
	g.wrapNext = false
	if t.final == '\n' || t.final == 'M' {
		return cost + g.costOfScroll()
	}
	return cost + costOfCharacter
}

func (g *grid) costOfScroll() int { return 2*g.size.Rows + g.size.Columns }

func (g *grid) drawCSI(t token) (cost int) {
	n := t.numbers()[0]
	switch {
	case t.final == 'J':
		g.eraseScreen(n)
		return g.size.cells()
	case t.final == 'K' && n == 0 && g.wrapNext: // nothing is to the right
		return 0
	}
	g.write(t.raw)
	g.wrapNext = false
	switch t.final {
	case 'L', 'M', 'S', 'T':
		return min(n, g.size.Rows) * g.costOfScroll()
	case '@', 'P', 'K', 'X', 'I', 'Z':
		return 2 * (g.size.Columns + n)
	}
	return 4 * costOfCharacter
}

// eraseScreen is ED. The emulator's erases all of the cursor's row along with those above, and
// forgets the background colour when it erases everything.
func (g *grid) eraseScreen(part int) {
	const below, above, all = 0, 1, 2
	at := g.cursor()
	switch part {
	case below:
		g.eraseKeeping("\x1b[J", at.X, g.wrapNext)
	case above:
		g.eraseKeeping("\x1b[1J", at.X+1, true)
	case all:
		g.send("\x1b[1J\x1b[J")
		g.cells.ClearScrollback()
	}
}

// eraseKeeping erases, but if keep is set spares the cursor's row from a column on.
func (g *grid) eraseKeeping(erase string, from int, keep bool) {
	y := g.cursor().Y
	row := g.row(y)
	g.write([]byte(erase))
	if keep {
		g.put(from, y, row[from:])
	}
}

func (p *page) put(x, y int, cells uv.Line) {
	for i := range cells {
		if cells[i].Width > 0 { // else it is the second half of a wide character
			p.cells.SetCell(x+i, y, &cells[i])
		}
	}
}
