package screen

import (
	"fmt"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// Text is the screen as plain lines, without the blanks at the end of each, and of all.
func (s *Screen) Text() string {
	g := s.current()
	g.clean()
	var text strings.Builder
	for y := range g.size.Rows {
		text.WriteString(strings.TrimRight(g.row(y).String(), " "))
		text.WriteByte('\n')
	}
	lines := strings.TrimRight(text.String(), "\n")
	if lines == "" {
		return ""
	}
	return lines + "\n"
}

// beginRedraw turns off whatever would show a redraw's steps, or misplace its text.
const beginRedraw = beginUpdate + hideCursor + noMargins + noInsert + noWrap + endLink

// Redraw is what makes a terminal show the screen, and take on its modes. The terminal must
// already be on the main or the alternate screen, as the program is. One of the screen's own size
// can then be sent what Write returns. A smaller one gets the part that has the cursor.
func (s *Screen) Redraw(terminal Size) []byte {
	g := s.current()
	g.clean()
	above := max(g.cursor().Y+1-terminal.Rows, 0)
	out := []byte(beginRedraw)
	for y := range min(terminal.Rows, MaxRows) {
		out = fmt.Appendf(out, "\x1b[%dH\x1b[m\x1b[K", y+1)
		if above+y < g.size.Rows {
			out = appendRow(out, visible(g.row(above+y)), terminal.Columns)
		}
	}
	if terminal == g.size {
		out = appendCursor(out, g.saved)
		out = fmt.Appendf(out, saveCursor+"\x1b[%d;%dr", g.top+1, g.bottom)
	}
	at := g.cursor().Sub(uv.Pos(0, above))
	out = appendCursor(out, savedCursor{at, g.pen})
	if last := g.previousCell(); g.wrapNext && terminal == g.size && last != nil {
		// Only writing the last column makes a terminal wait to wrap.
		at.X = g.size.Columns - last.Width
		out = appendCursor(out, savedCursor{at, last.Style})
		out = fmt.Appendf(out, autoWrap+"%s"+plainStyle+"%s", last.Content, g.pen.String())
	}
	out = g.modes.appendTo(out)
	return append(out, endUpdate...)
}

// visible is a row without its mark of wrapping, or the blanks at its end.
func visible(row uv.Line) uv.Line {
	for x := range row {
		row[x].Link = uv.Link{}
	}
	return trimmed(row)
}

func appendCursor(out []byte, c savedCursor) []byte {
	return fmt.Appendf(out, "\x1b[%d;%dH\x1b[m%s", c.at.Y+1, c.at.X+1, c.pen.String())
}

func appendRow(out []byte, row uv.Line, columns int) []byte {
	var pen uv.Style
	placed := true
	for x, cell := range row {
		if cell.Width == 0 || x+cell.Width > min(columns, len(row)) {
			continue
		}
		if !placed {
			out = fmt.Appendf(out, "\x1b[%dG", x+1)
		}
		if !cell.Style.Equal(&pen) {
			pen = cell.Style
			out = append(out, plainStyle+pen.String()...)
		}
		out = append(out, cell.Content...)
		placed = len(cell.Content) <= len("漢") // terminals differ on the width of emoji and clusters
	}
	return out
}
