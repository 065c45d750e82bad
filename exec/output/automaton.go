package output

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton tells whether a pattern matches a line, at one look-up a character. It is a lazy DFA,
// as in grep and RE2: a state stands for all the threads that the pattern's program could have, and
// each transition is worked out when a line first needs it. Package regexp has none.
type automaton struct {
	pattern *Pattern
	states  []state
	known   map[string]stateID
	ascii   []stateID // a row of transitions for each state
	others  map[transition]stateID
	size    int // roughly, in bytes
}

// stateID is where a state's row starts, or else one of the constants.
type stateID int32

const (
	lineStart stateID = 0
	unknown   stateID = -1
	matched   stateID = -2
	abandoned stateID = -3 // the automaton has grown too large

	// rowSize is the ASCII characters. No line holds a newline, so that stands for its end.
	rowSize   = utf8.RuneSelf
	endOfLine = '\n'

	// maxAutomaton bounds the memory of a pattern such as a.{30}b, whose states are countless.
	maxAutomaton = 2 << 20
)

type state struct {
	threads  []uint32 // the instructions that come next, in order
	previous rune     // a character like the last, as ^ and \b see it
}

type transition struct {
	from stateID
	char rune
}

func newAutomaton(pattern *Pattern) *automaton {
	a := &automaton{pattern: pattern, known: map[string]stateID{}, others: map[transition]stateID{}}
	a.idOf(state{previous: -1})
	return a
}

// matches takes a line without its newline.
func (a *automaton) matches(line []byte) bool {
	end := a.run(line)
	if end == abandoned {
		return a.pattern.regexp.Match(line)
	}
	return end == matched
}

func (a *automaton) run(line []byte) stateID {
	at := lineStart
	for at >= 0 {
		at, line = a.skim(at, line)
		if len(line) == 0 {
			return a.next(at, endOfLine)
		}
		char, size := utf8.DecodeRune(line)
		at = a.next(at, char)
		line = line[size:]
	}
	return at
}

// skim follows known transitions between states for as long as the text is ASCII.
func (a *automaton) skim(at stateID, text []byte) (stateID, []byte) {
	table := a.ascii
	for i, c := range text {
		if c >= rowSize || table[at+stateID(c)] < 0 {
			return at, text[i:]
		}
		at = table[at+stateID(c)]
	}
	return at, nil
}

func (a *automaton) next(from stateID, char rune) stateID {
	if char < rowSize {
		if a.ascii[from+stateID(char)] == unknown {
			to := a.step(from, char) // which may move the table
			a.ascii[from+stateID(char)] = to
		}
		return a.ascii[from+stateID(char)]
	}
	to, known := a.others[transition{from, char}]
	if known {
		return to
	}
	to = a.step(from, char)
	if to != abandoned {
		const entrySize = 32
		a.size += entrySize
		a.others[transition{from, char}] = to
	}
	return to
}

// step runs a state's threads, and a new one from the start of the program, over one character.
func (a *automaton) step(from stateID, char rune) stateID {
	if a.size > maxAutomaton {
		return abandoned
	}
	if char == endOfLine {
		char = -1
	}
	program := a.pattern.program
	now := a.states[from/rowSize]
	holds := syntax.EmptyOpContext(now.previous, char)
	after := state{previous: ' '}
	if syntax.IsWordChar(char) {
		after.previous = 'w'
	}
	seen := map[uint32]bool{}
	pending := append([]uint32{uint32(program.Start)}, now.threads...)
	for i := 0; i < len(pending); i++ {
		if seen[pending[i]] {
			continue
		}
		seen[pending[i]] = true
		inst := &program.Inst[pending[i]]
		switch inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if inst.MatchRune(char) {
				after.threads = append(after.threads, inst.Out)
			}
		}
	}
	slices.Sort(after.threads)
	after.threads = slices.Compact(after.threads)
	return a.idOf(after)
}

// idOf adds a state if it is new.
func (a *automaton) idOf(s state) stateID {
	key := []byte{byte(s.previous)}
	for _, thread := range s.threads {
		key = binary.LittleEndian.AppendUint32(key, thread)
	}
	id, known := a.known[string(key)]
	if !known {
		id = stateID(len(a.ascii))
		a.known[string(key)] = id
		a.states = append(a.states, s)
		a.ascii = append(a.ascii, slices.Repeat([]stateID{unknown}, rowSize)...)
		a.size += 4*rowSize + 2*len(key)
	}
	return id
}
