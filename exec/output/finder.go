package output

import (
	"bytes"
	"unicode"
)

// finder finds the lines that a pattern matches, in one block of text after another.
type finder struct {
	pattern   *Pattern
	automaton *automaton
	needles   []needle
	blocks    int
	text      []byte
}

// needle is a literal, looked for by its rarest byte: a search for one byte is the quickest there is.
type needle struct {
	text   []byte
	fold   bool
	rare   byte
	rareAt int
	common bool // even that byte would stop the search too often
	next   int  // where it next occurs in the block, or -1 before it is looked for
}

const (
	sampleBytes = 8 << 10
	sampleEvery = 64 // blocks, as a log may change its nature
	commonShare = 12 // a byte is common if it is one in so many
)

func newFinder(pattern *Pattern) finder {
	return finder{pattern: pattern, automaton: newAutomaton(pattern)}
}

// reset starts on a block.
func (f *finder) reset(text []byte) {
	f.text = text
	if f.blocks%sampleEvery == 0 {
		f.chooseNeedles(text[:min(len(text), sampleBytes)])
	}
	f.blocks++
	for i := range f.needles {
		f.needles[i].next = -1
	}
}

func (f *finder) chooseNeedles(sample []byte) {
	var counts [256]int
	for _, c := range sample {
		counts[c]++
	}
	f.needles = f.needles[:0]
	for _, l := range f.pattern.required.list {
		n := needle{text: []byte(l.text), fold: l.fold}
		for i, c := range n.text {
			if counts[c] < counts[n.text[n.rareAt]] {
				n.rareAt = i
			}
		}
		n.rare = n.text[n.rareAt]
		n.common = !l.fold && counts[n.rare]*commonShare > len(sample)
		f.needles = append(f.needles, n)
		if upper := byte(unicode.ToUpper(rune(n.rare))); l.fold && upper != n.rare {
			n.rare = upper
			f.needles = append(f.needles, n)
		}
	}
}

// nextLine returns the first line that matches, with its newline, from the start of a line on.
// If there is none, it returns the end of the block twice.
func (f *finder) nextLine(from int) (start, end int) {
	for from < len(f.text) {
		at := f.candidate(from)
		if at == len(f.text) {
			break
		}
		start = from + bytes.LastIndexByte(f.text[from:at], '\n') + 1
		end = lineEnd(f.text, at)
		if f.pattern.required.exact || f.automaton.matches(bytes.TrimSuffix(f.text[start:end], newline)) {
			return start, end
		}
		from = end
	}
	return len(f.text), len(f.text)
}

// candidate is the first place from which a match is possible, or the end of the block.
func (f *finder) candidate(from int) int {
	if len(f.needles) == 0 {
		return from
	}
	first := len(f.text)
	for i := range f.needles {
		n := &f.needles[i]
		if n.next < from {
			n.next = from + n.index(f.text[from:])
		}
		first = min(first, n.next)
	}
	return first
}

// index is where the needle first occurs in text, or the end of text.
func (n *needle) index(text []byte) int {
	if n.common {
		if at := bytes.Index(text, n.text); at >= 0 {
			return at
		}
		return len(text)
	}
	for at := 0; at+len(n.text) <= len(text); at++ {
		skip := bytes.IndexByte(text[at+n.rareAt:], n.rare)
		at += skip
		if skip < 0 || at+len(n.text) > len(text) {
			break
		}
		found := text[at : at+len(n.text)]
		if bytes.Equal(found, n.text) || n.fold && bytes.EqualFold(found, n.text) {
			return at
		}
	}
	return len(text)
}

var newline = []byte{'\n'}

// lineEnd is the offset after the newline that ends the line at an offset, or the end of text.
func lineEnd(text []byte, at int) int {
	if n := bytes.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}
