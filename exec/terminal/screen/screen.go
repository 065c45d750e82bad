// Package screen keeps what a terminal would show of a program's output, with no I/O.
//
// Output passes two stages. The filter (filter.go) reduces it to the sequences that the screen
// understands, which is also all that an attached terminal is sent. The grid (grid.go) draws
// those with the emulator, but only once somebody looks, or much has gathered.
//
// Invariants:
//   - The screen answers a program's questions itself, and passes none on.
//   - Whatever state filtered output can put a terminal in, Redraw restores and Reset undoes.
//   - Memory and drawing time are bounded, whatever the output (budget.go).
package screen

import "bytes"

// Size is a screen's extent, in cells.
type Size struct{ Columns, Rows int }

// The size of a terminal that nobody has attached to, and the bounds of any.
const (
	DefaultColumns = 120
	DefaultRows    = 40
	MaxColumns     = 1000
	MaxRows        = 250
	minColumns     = 2 // a wide character must fit
)

// Bounded is the nearest size that a screen can have. An unknown size is the default.
func (s Size) Bounded() Size {
	if s.Columns <= 0 || s.Rows <= 0 {
		return Size{DefaultColumns, DefaultRows}
	}
	return Size{min(max(s.Columns, minColumns), MaxColumns), min(s.Rows, MaxRows)}
}

func (s Size) cells() int { return s.Columns * s.Rows }

// Screen is one terminal's screen. It is not safe for concurrent use.
type Screen struct {
	filter  filter
	undrawn []byte // filtered output
	grid    *grid
	budget  budget
}

// New returns a blank screen.
func New(size Size) *Screen {
	size = size.Bounded()
	return &Screen{filter: filter{rows: size.Rows}, grid: newGrid(size)}
}

// Write takes a program's output. It returns what to send to a terminal that shows the screen,
// which is valid until the next call, and the answers to type at the program.
func (s *Screen) Write(data []byte) (shown, answers []byte) {
	tail := max(64<<10, 2*s.Size().cells())
	if len(s.undrawn) > 4*tail { // the tail waits, so that the budget is spent on the newest output
		s.draw(tail)
	}
	f := &s.filter
	f.out = f.out[:0]
	taken := 0
	for question := range f.pass(data) {
		s.undrawn = append(s.undrawn, f.out[taken:]...)
		taken = len(f.out)
		answers = append(answers, s.answer(question)...)
	}
	s.undrawn = append(s.undrawn, f.out[taken:]...)
	return f.out, answers
}

// NewProgram undoes what the last program left set, and starts a fresh line. It returns what to
// send to a terminal that shows the screen.
func (s *Screen) NewProgram() []byte {
	// Reset lacks what only the filter keeps: the origin and the character sets.
	const endSequence, resetFilter = "\x18", "\x1b[!p"
	shown, _ := s.Write([]byte(endSequence + LeaveAlternate + Reset + resetFilter)) // these ask nothing
	shown = bytes.Clone(shown)
	if s.MidLine() {
		newline, _ := s.Write([]byte("\r\n"))
		shown = append(shown, newline...)
	}
	return shown
}

// Size is the screen's size.
func (s *Screen) Size() Size { return s.grid.size }

// Alternate reports whether the program is on the alternate screen.
func (s *Screen) Alternate() bool { return s.filter.alternate }

// MidLine reports whether the cursor is past the start of a line.
func (s *Screen) MidLine() bool { return s.current().cursor().X > 0 }

// Resize gives the screen the nearest size that it can have.
func (s *Screen) Resize(size Size) {
	size = size.Bounded()
	if size == s.Size() {
		return
	}
	g := s.current()
	s.filter.resize(size.Rows)
	defer s.survive(size)
	g.resize(size)
}

// current is the grid with all output drawn.
func (s *Screen) current() *grid {
	s.draw(0)
	return s.grid
}

// draw takes in all of the undrawn output but about its last keep bytes.
func (s *Screen) draw(keep int) {
	rest := s.undrawn
	defer func() { s.undrawn = s.undrawn[:copy(s.undrawn, rest)] }()
	defer s.survive(s.Size())
	s.budget.refill()
	for len(rest) > keep {
		affordable := s.budget.admits(rest)
		if !affordable && rest[0] != esc {
			rest = s.budget.skipText(rest)
			continue
		}
		t := scan(rest)
		rest = rest[len(t.raw):]
		onlyState := s.grid.setState(t)
		if !onlyState && affordable {
			s.budget.spend(s.grid.draw(t))
		}
	}
	s.budget.adrift = s.budget.adrift && len(rest) > 0 // what comes later is no part of the flood
}

// survive, deferred, makes a panic in the emulator cost only what was on the screen.
func (s *Screen) survive(size Size) {
	if recover() == nil {
		return
	}
	broken := s.grid
	s.grid = newGrid(size)
	s.grid.modes = broken.modes
	if broken.size == size {
		s.grid.setMargins(broken.top+1, broken.bottom)
	}
	s.grid.useAlternate(s.filter.alternate)
}
