package render

import (
	"os"
	"strings"

	"golang.org/x/term"
)

const (
	enterFullScreen = "\x1b[?1049h\x1b[?25l" // the alternate screen, with no cursor
	leaveFullScreen = "\x1b[?25h\x1b[?1049l"
	toTop           = "\x1b[H"
	eraseBelow      = "\x1b[J"
)

// Display borrows a whole terminal. Each frame is written over the last, in one piece and
// with nothing cleared first, so nothing flickers.
type Display struct {
	Keyboard, Terminal *os.File

	modes  *term.State // nil unless the keyboard is a terminal
	frame  string
	screen Screen
}

// Enter takes the terminal, and reports whether keys can now be read one by one.
func (d *Display) Enter() (keys bool) {
	d.modes, _ = term.MakeRaw(int(d.Keyboard.Fd())) // it fails if the keyboard is no terminal
	d.frame = ""
	_, _ = d.Terminal.WriteString(enterFullScreen) // Draw reports a terminal that cannot be written
	return d.modes != nil
}

// Leave gives the terminal back as it was. If that fails, the terminal has gone.
func (d *Display) Leave() {
	_, _ = d.Terminal.WriteString(leaveFullScreen)
	if d.modes != nil {
		_ = term.Restore(int(d.Keyboard.Fd()), d.modes)
	}
}

// Draw shows what compose makes for the terminal's present size, unless that is showing already.
func (d *Display) Draw(compose func(Screen) string) error {
	screen := ScreenOf(d.Terminal)
	screen.Width = max(screen.Width-1, 1) // erasing to the right of a full line would take its last character
	frame := compose(screen)
	if frame == d.frame && screen == d.screen {
		return nil
	}
	d.frame = frame
	d.screen = screen
	lines := strings.Split(strings.TrimSuffix(frame, "\n"), "\n")
	lines = lines[:min(len(lines), max(screen.Height, 1))]
	_, err := d.Terminal.WriteString(toTop + strings.Join(lines, eraseRight+"\r\n") + eraseBelow)
	return err
}
