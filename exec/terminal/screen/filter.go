package screen

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/vt"
)

// filter reduces output to whole, valid characters and the sequences that the grid understands.
// It keeps to itself the state that a terminal could not be relieved of without its cursor
// moving or its text changing: character sets and the origin.
type filter struct {
	out  []byte
	held []byte // an unfinished token
	rows int    // of the screen

	alternate   bool
	lineDrawing [2]bool // of the sets G0 and G1
	set         int
	origin      bool // rows are counted from the top margin
	topMargin   int  // the rows above it
	last        rune // what REP repeats
}

// longestString bounds a title, a link or a copy to the clipboard.
const longestString = 128 << 10

// pass appends filtered output to f.out, and yields the sequences that it does not know, of which
// some are questions. All that came before one is in f.out by then.
func (f *filter) pass(data []byte) iter.Seq[token] {
	return func(yield func(token) bool) {
		if len(f.held) > 0 {
			data = append(f.held, data...)
			f.held = nil
		}
		for len(data) > 0 {
			t := scan(data)
			data = data[len(t.raw):]
			known := f.take(t)
			if !known && !yield(t) {
				return
			}
		}
	}
}

func (f *filter) take(t token) (known bool) {
	switch t.kind {
	case unfinished:
		f.hold(t.raw)
	case ascii:
		f.takeASCII(t.raw)
	case character:
		f.last, _ = utf8.DecodeRune(t.raw) // an invalid one becomes U+FFFD
		if unicode.IsControl(f.last) {
			f.last = 0
		}
		f.repeat(1)
	case control:
		f.takeControl(t.final)
	case escape:
		return f.takeEscape(t)
	case csi:
		return f.takeCSI(t)
	case osc:
		return f.takeOSC(t)
	default:
		return false
	}
	return true
}

func (f *filter) hold(start []byte) {
	if len(start) <= longestString {
		f.held = bytes.Clone(start)
		return
	}
	f.held = []byte("\x1b_") // a string that nobody reads
	if start[len(start)-1] == esc {
		f.held = append(f.held, esc)
	}
}

func (f *filter) emit(text string) { f.out = append(f.out, text...) }

func (f *filter) takeASCII(run []byte) {
	if !f.lineDrawing[f.set] {
		f.out = append(f.out, run...)
		f.last = rune(run[len(run)-1])
		return
	}
	for _, b := range run {
		f.last = rune(b)
		if drawn, ok := vt.SpecialDrawing[b]; ok {
			f.last, _ = utf8.DecodeRuneInString(drawn)
		}
		f.repeat(1)
	}
}

func (f *filter) repeat(times int) {
	for ; times > 0 && f.last != 0; times-- {
		f.out = utf8.AppendRune(f.out, f.last)
	}
}

func (f *filter) takeControl(b byte) {
	switch b {
	case bel, '\b', '\t', '\n', '\r':
		f.out = append(f.out, b)
	case '\v', '\f':
		f.emit("\n")
	case shiftOut:
		f.set = 1
	case shiftIn:
		f.set = 0
	}
}

func (f *filter) takeEscape(t token) (known bool) {
	switch intermediates := string(t.body); {
	case intermediates == "(" || intermediates == ")":
		f.lineDrawing[t.body[0]-'('] = t.final == '0'
	case intermediates != "": // no other is drawn, or is a question
	case strings.IndexByte("78=>M", t.final) >= 0:
		f.out = append(f.out, t.raw...)
	case t.final == 'D':
		f.emit("\n")
	case t.final == 'E':
		f.emit("\r\n")
	case t.final == 'c': // passed on, it would also undo the user's own settings
		f.setPrivateMode(modeAlternate, false)
		f.reset(Reset + "\x1b[H\x1b[2J")
	default:
		return false
	}
	return true
}

func (f *filter) reset(sequences string) {
	*f = filter{out: f.out, rows: f.rows, alternate: f.alternate}
	f.emit(sequences)
}

// mostStyles is how many parameters the emulator's parser takes.
const mostStyles = 30

func (f *filter) takeCSI(t token) (known bool) {
	switch {
	case t.private == 0 && t.intermediate == 0 && t.final == 'm':
		if len(t.body) < mostStyles || len(t.numbers()) <= mostStyles {
			f.out = append(f.out, t.raw...)
		}
	case t.private == 0 && t.intermediate == 0:
		return f.takePlainCSI(t)
	case t.private == '?' && t.intermediate == 0 && (t.final == 'h' || t.final == 'l'):
		for _, mode := range t.numbers() {
			f.setPrivateMode(mode, t.final == 'h')
		}
	case t.private == 0 && t.intermediate == ' ' && t.final == 'q':
		f.out = fmt.Appendf(f.out, "\x1b[%d q", t.numbers()[0])
	case t.private == 0 && t.intermediate == '!' && t.final == 'p':
		f.reset(softReset)
	default:
		return false
	}
	return true
}

func (f *filter) takePlainCSI(t token) (known bool) {
	first, second := t.pair()
	count := min(max(first, 1), MaxColumns)
	switch t.final {
	case '@', 'A', 'B', 'C', 'D', 'E', 'F', 'G', 'I', 'L', 'M', 'P', 'S', 'T', 'X', 'Z', '`':
		f.out = fmt.Appendf(f.out, "\x1b[%d%c", count, t.final)
	case 'J', 'K':
		if first <= 2 { // 3 would erase the user's scrollback
			f.out = fmt.Appendf(f.out, "\x1b[%d%c", first, t.final)
		}
	case 'H', 'f':
		f.out = fmt.Appendf(f.out, "\x1b[%d;%dH", f.row(count), max(second, 1))
	case 'd':
		f.out = fmt.Appendf(f.out, "\x1b[%dd", f.row(count))
	case 'b':
		f.repeat(count)
	case 'r':
		f.setMargins(count, second)
	case 's':
		f.emit(saveCursor)
	case 'u':
		f.emit(restoreCursor)
	case 'h', 'l':
		if slices.Contains(t.numbers(), modeInsert) {
			f.out = appendMode(f.out, "", modeInsert, t.final == 'h')
		}
	default:
		return false
	}
	return true
}

// row turns one that the program named into one of the screen.
func (f *filter) row(n int) int {
	if f.origin {
		return n + f.topMargin
	}
	return n
}

func (f *filter) home() { f.out = fmt.Appendf(f.out, "\x1b[%d;1H", f.row(1)) }

func (f *filter) setMargins(top, bottom int) {
	if _, valid := bottomMargin(top, bottom, f.rows); !valid {
		return
	}
	if bottom == 0 {
		f.out = fmt.Appendf(f.out, "\x1b[%dr", top)
	} else {
		f.out = fmt.Appendf(f.out, "\x1b[%d;%dr", top, bottom)
	}
	f.topMargin = top - 1
	if f.origin {
		f.home()
	}
}

// resize forgets the margins, as the grid does.
func (f *filter) resize(rows int) {
	f.rows = rows
	f.topMargin = 0
}

func (f *filter) setPrivateMode(mode int, on bool) {
	switch {
	case mode == modeAlternate || mode == 47 || mode == 1047: // its older forms
		if on != f.alternate {
			f.alternate = on
			f.out = appendMode(f.out, "?", modeAlternate, on)
		}
	case mode == modeOrigin:
		f.origin = on
		f.home()
	case mode == modeSynchronized || slices.Contains(privateModes[:], mode):
		f.out = appendMode(f.out, "?", mode, on)
	}
}

// takeOSC passes on titles, links, notifications and copies to the clipboard.
func (f *filter) takeOSC(t token) (known bool) {
	number, _, _ := bytes.Cut(t.body, []byte(";"))
	switch string(number) {
	case "0", "2", "8", "9", "52", "777":
	default:
		return false
	}
	readsClipboard := string(number) == "52" && bytes.Contains(t.body, []byte("?"))
	if !readsClipboard && utf8.Valid(t.body) && !bytes.ContainsFunc(t.body, unicode.IsControl) {
		f.out = append(f.out, t.raw...)
	}
	return true
}
