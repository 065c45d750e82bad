package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// Sizes, in pixels.
const cellWidth, cellHeight, baseline, margin = 8, 18, 13, 14

const background, foreground = "#1b1e24", "#d8dee9"

var palette = map[ansi.BasicColor]string{ansi.Red: "#f07178", ansi.Green: "#a3d977", ansi.Yellow: "#ebcb8b", ansi.Cyan: "#7fd4e0"}

// svg places each word by itself, so that the columns line up in any font.
func svg(screen *vt.Emulator) string {
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13.3">`+"\n",
		columns*cellWidth+2*margin, rows*cellHeight+2*margin)
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", background)
	for y := range rows {
		top := margin + y*cellHeight
		if screen.CellAt(0, y).Style.Attrs&uv.AttrReverse != 0 { // the selected row
			fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", margin, top, columns*cellWidth, cellHeight, foreground)
		}
		for x := 0; x < columns; {
			word, width := wordAt(screen, x, y)
			if width > 0 {
				fmt.Fprintf(&b, `<text x="%d" y="%d" textLength="%d" %s>%s</text>`+"\n",
					margin+x*cellWidth, top+baseline, width*cellWidth, attributes(screen.CellAt(x, y).Style), html.EscapeString(word))
			}
			x += max(width, 1)
		}
	}
	return b.String() + "</svg>\n"
}

func wordAt(screen *vt.Emulator, x, y int) (word string, width int) {
	for ; x+width < columns && screen.CellAt(x+width, y).Content != " "; width++ {
		word += screen.CellAt(x+width, y).Content
	}
	return word, width
}

func attributes(style uv.Style) string {
	colour := foreground
	if basic, ok := style.Fg.(ansi.BasicColor); ok && palette[basic] != "" {
		colour = palette[basic]
	}
	if style.Attrs&uv.AttrReverse != 0 {
		colour = background
	}
	text := fmt.Sprintf("fill=%q", colour)
	if style.Attrs&uv.AttrBold != 0 {
		text += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		text += ` opacity=".6"`
	}
	return text
}
