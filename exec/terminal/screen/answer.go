package screen

import (
	"bytes"
	"fmt"
	"slices"
)

// answer is the reply to a sequence, or empty if it is no question that the screen knows.
func (s *Screen) answer(t token) string {
	switch {
	case t.kind == csi:
		return s.answerCSI(t)
	case t.kind == osc:
		return answerColour(t)
	case t.kind == dcs && bytes.HasPrefix(t.body, []byte("$q")): // a setting: not known
		return "\x1bP0$r\x1b\\"
	case t.kind == dcs && bytes.HasPrefix(t.body, []byte("+q")): // a capability: not known
		return "\x1bP0+r\x1b\\"
	}
	return ""
}

func (s *Screen) answerCSI(t token) string {
	if t.intermediate == '$' && t.final == 'p' {
		return s.answerMode(t)
	}
	switch string(t.raw[2:]) {
	case "c", "0c": // what it is: a VT100 with advanced video, as tmux says
		return "\x1b[?1;2c"
	case ">c", ">0c": // its version
		return "\x1b[>0;10;0c"
	case ">q", ">0q": // its name
		return "\x1bP>|tasks\x1b\\"
	case "5n": // its health
		return "\x1b[0n"
	case "6n":
		return "\x1b[" + s.position() + "R"
	case "?6n":
		return "\x1b[?" + s.position() + "R"
	case "18t":
		return fmt.Sprintf("\x1b[8;%d;%dt", s.Size().Rows, s.Size().Columns)
	}
	return ""
}

func (s *Screen) position() string {
	at := s.current().cursor()
	above := s.filter.row(0)
	return fmt.Sprintf("%d;%d", max(at.Y+1-above, 1), at.X+1)
}

// answerMode answers DECRQM.
func (s *Screen) answerMode(t token) string {
	const unknown, set, unset = 0, 1, 2
	mode := t.numbers()[0]
	prefix := ""
	known := mode == modeInsert
	on := s.current().modes.insert
	if t.private == '?' {
		prefix = "?"
		known = mode == modeAlternate || mode == modeSynchronized || slices.Contains(privateModes[:], mode)
		on = s.grid.modes.private[mode]
	}
	state := unknown
	if known && on {
		state = set
	} else if known {
		state = unset
	}
	return fmt.Sprintf("\x1b[%s%d;%d$y", prefix, mode, state)
}

// answerColour says that the screen is white on black, whoever is looking at it.
func answerColour(t token) string {
	var colour string
	switch string(t.body) {
	case "10;?", "12;?": // the text, the cursor
		colour = "ffff/ffff/ffff"
	case "11;?":
		colour = "0000/0000/0000"
	default:
		return ""
	}
	terminator := t.raw[2+len(t.body):]
	return fmt.Sprintf("\x1b]%s;rgb:%s%s", t.body[:2], colour, terminator)
}
