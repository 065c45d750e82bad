package screen

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// The emulator loses a wide character at the right edge, and a combining one that arrives apart
// from its base, and has no insert mode. So its own wrapping is off, and it is given only text
// that fits the row.

// continued, as the link of a row's last cell, says that the next row goes on with its line.
const continued = "continued"

// longestCell bounds a character with its combining marks, in bytes.
const longestCell = 32

const zeroWidthJoiner = "\u200d"

func (g *grid) printASCII(run []byte) (cost int) {
	for len(run) > 0 {
		cost += g.makeRoom(1)
		n := min(len(run), g.size.Columns-g.cursor().X)
		cost += g.print(run[:n], n)
		run = run[n:]
	}
	return cost
}

func (g *grid) printCharacter(character []byte) (cost int) {
	_, width := ansi.FirstGraphemeCluster(character, ansi.GraphemeWidth)
	previous := g.previousCell()
	joins := width == 0 || previous != nil && strings.HasSuffix(previous.Content, zeroWidthJoiner)
	if !joins {
		cost = g.makeRoom(width)
		return cost + g.print(character, width) + 4*costOfCharacter
	}
	if previous != nil && len(previous.Content)+len(character) <= longestCell {
		previous.Content += string(character)
	}
	return 4 * costOfCharacter
}

// previousCell is the character before the cursor, or nil.
func (g *grid) previousCell() *uv.Cell {
	at := g.cursor()
	if !g.wrapNext {
		at.X--
	}
	cell := g.cells.CellAt(at.X, at.Y)
	if cell != nil && cell.Width == 0 {
		return g.cells.CellAt(at.X-1, at.Y)
	}
	return cell
}

// makeRoom goes to the next row, unless a character of this width fits.
func (g *grid) makeRoom(width int) (cost int) {
	at := g.cursor()
	if !g.wrapNext && at.X+width <= g.size.Columns || !g.modes.private[modeAutoWrap] {
		return 0
	}
	last := g.cells.CellAt(g.size.Columns-1, at.Y)
	if last.Width == 0 {
		last = g.cells.CellAt(g.size.Columns-2, at.Y)
	}
	last.Link.Params = continued
	g.cells.SetCell(g.size.Columns-max(last.Width, 1), at.Y, last.Clone()) // so that it is erased in turn
	g.write([]byte("\r\n"))
	g.wrapNext = false
	return g.costOfScroll()
}

func (g *grid) print(text []byte, width int) (cost int) {
	if g.modes.insert {
		g.send("\x1b[%d@", width)
		cost = 2 * g.size.Columns
	}
	g.wrapNext = g.cursor().X+width >= g.size.Columns
	g.write(text)
	return cost + costOfCharacter*width
}
