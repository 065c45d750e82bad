package terminal

import (
	"strings"

	"tasks/exec/terminal/screen"
)

// viewer is an attached client, as the server knows it. The server's lock guards it.
type viewer struct {
	out      outbox
	readOnly bool
	size     screen.Size
	loan     *loan // nil unless its terminal is lent
	unshown  int   // frames of output that it has yet to write, which the loan must not overtake

	inSync     bool // it gets the output as it comes
	stale      bool // it has missed some, and is owed a redraw
	catchingUp bool // a goroutine sees to that
	alternate  bool // its terminal is on the alternate screen
	knowsMain  bool // its main screen is the task's, even while hidden
	usedMain   bool // what its user had on the main screen has been moved out of the way
}

// unshownOutput is how far a client may fall behind before it is sent redraws instead.
const unshownOutput = 1 << 20

// fallBehind stops the output until the viewer has had a redraw.
func (v *viewer) fallBehind() {
	v.inSync = false
	v.stale = true
}

// follows reports whether output would have the same effect on its terminal as on the screen.
func (v *viewer) follows(alternate bool) bool { return v.inSync && (alternate || v.knowsMain) }

// show sends output, after which the terminal is on the given screen. It reports false, and sends
// none, if the viewer is too far behind.
func (v *viewer) show(output []byte, alternate bool) bool {
	if v.loan != nil && v.unshown == 0 && v.inSync {
		output = v.loan.show(output)
		if len(output) == 0 {
			return true
		}
	}
	if !v.out.put(encodeFrame(showKind(alternate), output)) {
		return false
	}
	v.unshown++
	v.alternate = alternate
	return true
}

func showKind(alternate bool) frameKind {
	if alternate {
		return showAlternate
	}
	return showMain
}

// redraw sends the whole screen. The viewer stays stale if it has no room for that.
func (v *viewer) redraw(s *screen.Screen) {
	alternate := s.Alternate()
	var out []byte
	if alternate && !v.alternate {
		out = append(out, screen.EnterAlternate...)
	} else if v.alternate && !alternate {
		out = append(out, screen.LeaveAlternate...)
	}
	if !alternate && !v.usedMain { // into the scrollback
		out = append(out, strings.Repeat("\n", v.size.Rows)...)
	}
	out = append(out, s.Redraw(v.size)...)
	if !v.show(out, alternate) {
		return
	}
	v.knowsMain = !alternate
	v.usedMain = v.usedMain || !alternate
	v.inSync = v.size == s.Size()
	v.stale = false
}
