package screen

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// write gives a screen output in pieces of a size, and gathers what it returns.
func write(s *Screen, output string, piece int) (shown, answers string) {
	var out, in strings.Builder
	for ; output != ""; output = output[min(piece, len(output)):] {
		a, b := s.Write([]byte(output[:min(piece, len(output))]))
		out.Write(a)
		in.Write(b)
	}
	return out.String(), in.String()
}

func TestText(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"a bare line feed keeps the column", "ab\ncd", "ab\n  cd"},
		{"wrapping waits for the next character", "abcdef\r\ng", "abcdef\ng"},
		{"a wide character ends a row", "abcd漢e", "abcd漢\ne"},
		{"a wide character does not fit", "abcde漢", "abcde\n漢"},
		{"a combining mark", "e\u0301x\x1b[3Gy", "e\u0301xy"},
		{"erasing after the last column", "abcdef\x1b[Kg", "abcdef\ng"},
		{"line drawing", "\x1b(0lq\x1b(Bq\x1b)0\x0ek\x0fk", "┌─q┐k"},
		{"insert mode", "abc\r\x1b[4hX\x1b[4lY", "XYbc"},
		{"a count of 0", "ab\x1b[0Dc", "ac"},
		{"repetition", "a\x1b[2b", "aaa"},
		{"a saved cursor", "a\x1b[s\r\nb\x1b[uc", "ac\nb"},
		{"erasing above", "ab\r\ncde\x1b[2G\x1b[1J", "\n  e"},
		{"erasing the scrollback", "a\x1b[3J", "a"},
		{"the alternate screen", "a\x1b[?1049hb", " b"},
		{"leaving it", "a\x1b[?1049hbbb\x1b[?1049lc", "ac"},
		{"it starts blank", "\x1b[?47hbbb\x1b[?47l\x1b[?1049hc", "c"},
		{"margins", "a\r\nb\r\nc\x1b[1;2r\x1b[2H\nd", "b\nd\nc"},
		{"the origin", "\x1b[2;3r\x1b[?6h\x1b[1;2Ha", "\n a"},
		{"margins below the screen", "\x1b[3;9r\x1b[?6h\x1b[1;2Ha", " a"},
		{"a title with the byte of a C1 terminator", "\x1b]0;✜x\ay", "y"},
		{"bad bytes", "\xff\u009ba", "\ufffda"},
	} {
		for _, piece := range []int{1, 100} {
			s := New(Size{6, 3})
			write(s, c.output, piece)
			if got := s.Text(); got != c.want+"\n" {
				t.Errorf("%s, in pieces of %d: got %q, want %q", c.name, piece, got, c.want)
			}
		}
	}
}

func TestQuestionsAreAnsweredAndNotPassedOn(t *testing.T) {
	for question, want := range map[string]string{
		"\x1b[6n": "\x1b[1;3R", "\x1b[c": "\x1b[?1;2c", "\x1b[18t": "\x1b[8;3;6t", "\x1b[?7$p": "\x1b[?7;1$y", "\x1b[?77$p": "\x1b[?77;0$y",
		"\x1b]11;?\a": "\x1b]11;rgb:0000/0000/0000\a", "\x1bP$qm\x1b\\": "\x1bP0$r\x1b\\", "\x1b]52;c;?\a": "", "\x1b[?u": "", "\x05": "",
	} {
		shown, answers := write(New(Size{6, 3}), "ab"+question+"c", 1)
		if shown != "abc" || answers != want {
			t.Errorf("%q shows %q and gets %q, want %q", question, shown, answers, want)
		}
	}
}

func TestResizingWrapsLinesAnew(t *testing.T) {
	s := New(Size{8, 3})
	write(s, "one\r\ntwo\r\nabc漢defgh\r\n>", 100)
	for _, c := range []struct {
		size Size
		want string
	}{{Size{4, 3}, "漢de\nfgh\n>\n"}, {Size{20, 4}, "one\ntwo\nabc漢defgh\n>\n"}} {
		s.Resize(c.size)
		if got := s.Text(); got != c.want {
			t.Errorf("at %v: got %q, want %q", c.size, got, c.want)
		}
	}
	s.Resize(Size{65535, 65535})
	if s.Size() != (Size{MaxColumns, MaxRows}) {
		t.Errorf("it grew to %v", s.Size())
	}
}

func randomOutput(r *rand.Rand) string {
	pieces := strings.Fields("a word 漢字 e\u0301 \x1b7 \x1b8 \x1bM \x1bE \x1bD \x1b= \x1bc \x1b[!p \x1b[31m \x1b[1;44m \x1b[m \x1b[4h \x1b[4l \b " +
		"\x1b[?7l \x1b[?7h \x1b[?1h \x1b[?25l \x1b[?1002h \x1b[?2004h \x1b[?1049h \x1b[?1049l \x1b[J \x1b[1J \x1b[2J \x1b[K \x1b[1K")
	var output strings.Builder
	for range r.IntN(30) {
		if r.IntN(3) > 0 {
			output.WriteString(pieces[r.IntN(len(pieces))])
		} else {
			const finals = "ABCDGHHLMSTrbd"
			fmt.Fprintf(&output, "\x1b[%d;%d%c", r.IntN(6), r.IntN(9), finals[r.IntN(len(finals))])
		}
	}
	return output.String()
}

// A terminal that joins late, whatever state it is in, ends up as the screen is.
func TestRedrawIsComplete(t *testing.T) {
	size := Size{8, 5}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		s, terminal := New(size), New(size)
		write(s, randomOutput(r), 7)
		s.Resize(Size{2 + r.IntN(9), 1 + r.IntN(6)})
		s.Resize(size)
		write(s, randomOutput(r), 7)
		write(terminal, randomOutput(r)+string(appendMode(nil, "?", modeAlternate, s.Alternate())), 100)
		terminal.Write(s.Redraw(size))
		if got, want := terminal.Redraw(size), s.Redraw(size); string(got) != string(want) {
			t.Fatalf("seed %d:\n got %q\nwant %q", seed, got, want)
		}
		terminal.Write([]byte(Reset))
		defaults := defaultModes()
		if got := terminal.current().modes.appendTo(nil); string(got) != string(defaults.appendTo(nil)) {
			t.Fatalf("seed %d: a reset leaves %q", seed, got)
		}
	}
}

func TestFloodsAreBoundedAndEndRight(t *testing.T) {
	for name, flood := range map[string]string{
		"lines":             strings.Repeat("\x1b[32my\x1b[m\r\n", 30_000),
		"erasing":           strings.Repeat("\x1b[2J", 100_000),
		"repetition":        strings.Repeat("x\x1b[99999999999b", 2000),
		"an endless string": "\x1b]0;" + strings.Repeat("x", 1<<20) + "\a",
	} {
		s := New(Size{})
		s.budget.refill()
		s.budget.spent = fullBudget / 2 // as after a long flood
		write(s, flood+"\r\nend", 4096)
		if held := len(s.undrawn) + len(s.filter.held); held > 1<<20 {
			t.Errorf("%s: it holds %d bytes", name, held)
		}
		if text := s.Text(); !strings.HasSuffix(text, "\nend\n") {
			t.Errorf("%s: it shows %q", name, text)
		}
	}
}

func TestAFloodOfFramesEndsWithTheLast(t *testing.T) {
	for _, start := range []string{"\r", "\x1b[1;1H", "\x1b[G"} {
		var flood strings.Builder
		for step := range 400_000 {
			fmt.Fprintf(&flood, "%sstep %d", start, step)
		}
		s := New(Size{})
		s.budget.refill()
		s.budget.spent = fullBudget / 2
		write(s, flood.String(), 4096)
		if text := s.Text(); text != "step 399999\n" {
			t.Errorf("frames that start with %q: it shows %q", start, text)
		}
	}
}

func TestPanicCostsOnlyTheScreen(t *testing.T) {
	s := New(Size{6, 3})
	s.grid.cells.RegisterCsiHandler('A', nil)
	_, answers := write(s, "lost\x1b[A\x1b[5n", 100)
	s.Text()
	write(s, "next", 100)
	if got := s.Text(); got != "next\n" || answers == "" {
		t.Errorf("it shows %q, and answered %q", got, answers)
	}
}

func TestPanicKeepsTheMargins(t *testing.T) {
	s := New(Size{6, 3})
	s.grid.cells.RegisterCsiHandler('A', nil)
	write(s, "\x1b[1;2r\x1b[A", 100)
	s.Text()
	write(s, "a\r\nb\r\nc", 100)
	if got := s.Text(); got != "b\nc\n" {
		t.Errorf("it shows %q", got)
	}
}

func TestKeys(t *testing.T) {
	for name, want := range map[string]string{
		"Enter": "\r", "C-c": "\x03", "^D": "\x04", "M-x": "\x1bx", "C-M-a": "\x1b\x01", "escape": "\x1b", "C-Space": "\x00", "BTab": "\x1b[Z",
		"Up": "\x1b[A", "C-Left": "\x1b[1;5D", "F1": "\x1bOP", "F5": "\x1b[15~", "S-F5": "\x1b[15;2~", "é": "é", ":wq": ":wq", "x-y": "x-y",
	} {
		if got := Key(name, false); got != want {
			t.Errorf("%s sends %q, want %q", name, got, want)
		}
	}
}

// Only drawing is guarded against a panic, so nothing else may have one.
func TestNoiseLeavesWholeSequences(t *testing.T) {
	const alphabet = "\x1b\x1b\x1b[[[]P(?>;;: $!019hlmrHJKLPXb@nqp\\\a\n\x0e\x18漢\u0301\xff"
	r := rand.New(rand.NewPCG(1, 0))
	s := New(Size{5, 3})
	for range 300 {
		noise := make([]byte, 200)
		for i := range noise {
			noise[i] = alphabet[r.IntN(len(alphabet))]
		}
		shown, _ := s.Write(noise)
		for rest := shown; len(rest) > 0; {
			next := scan(rest)
			if next.kind == unfinished || next.kind == malformed {
				t.Fatalf("%q is passed on", next.raw)
			}
			rest = rest[len(next.raw):]
		}
		s.Redraw(s.Size())
		s.Text()
	}
}

func TestNewProgramInheritsNoMode(t *testing.T) {
	for _, c := range []struct{ name, left, output, want string }{
		{"the origin", "\x1b[?6h", "\x1b[2;3r\x1b[1;1Ha", "a"},
		{"line drawing", "\x1b(0\x1b)0\x0e", "q\x0eq", "qq"},
		{"an unfinished title", "\x1b]0;", "a", "a"},
	} {
		s := New(Size{6, 3})
		s.Write([]byte(c.left))
		s.NewProgram()
		s.Write([]byte(c.output))
		if got := strings.TrimRight(s.Text(), "\n"); got != c.want {
			t.Errorf("after %s, the screen is %q, want %q", c.name, got, c.want)
		}
	}
}
