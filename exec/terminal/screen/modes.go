package screen

import "fmt"

// The private modes that the screen itself acts on.
const (
	modeCursorKeys    = 1
	modeOrigin        = 6
	modeAutoWrap      = 7
	modeCursorVisible = 25
	modeAlternate     = 1049
	modeSynchronized  = 2026
)

// modeInsert is the one ANSI mode that it knows.
const modeInsert = 4

// privateModes lists those that a redraw restores. The numbers are reverse video, the mouse,
// focus reports and bracketed paste.
var privateModes = [...]int{modeCursorKeys, 5, modeAutoWrap, modeCursorVisible, 9, 1000, 1002, 1003, 1004, 1006, 1015, 2004}

// modes is the state of a terminal besides its cells and cursor.
type modes struct {
	private        map[int]bool
	insert, keypad bool
	cursorStyle    int
}

func defaultModes() modes {
	return modes{private: map[int]bool{modeAutoWrap: true, modeCursorVisible: true}}
}

// setPrivate takes in a mode. The ways of tracking the mouse exclude each other.
func (m *modes) setPrivate(mode int, on bool) {
	if mode == 9 || mode >= 1000 && mode <= 1003 {
		for _, tracking := range []int{9, 1000, 1002, 1003} {
			delete(m.private, tracking)
		}
	}
	m.private[mode] = on
}

// appendTo appends the sequences that put a terminal, in whatever state, in these modes.
func (m *modes) appendTo(out []byte) []byte {
	for _, on := range []bool{false, true} { // turning off one way of tracking the mouse turns off all
		for _, mode := range privateModes {
			if m.private[mode] == on {
				out = appendMode(out, "?", mode, on)
			}
		}
	}
	out = appendMode(out, "", modeInsert, m.insert)
	keypad := '>'
	if m.keypad {
		keypad = '='
	}
	return fmt.Appendf(out, "\x1b%c\x1b[%d q", keypad, m.cursorStyle)
}

func appendMode(out []byte, prefix string, mode int, on bool) []byte {
	final := 'l'
	if on {
		final = 'h'
	}
	return fmt.Appendf(out, "\x1b[%s%d%c", prefix, mode, final)
}
