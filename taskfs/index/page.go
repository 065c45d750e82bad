package index

import (
	"bytes"
	"slices"
	"strings"

	"tasks/taskfs/journal"
)

// compactAbove is how many dead lines a page may carry, beyond as many as are live.
const compactAbove = 64

type page struct {
	data    []byte
	stored  int   // how much of data is on the disk
	flipped []int // offsets of the + signs to overwrite
}

func pagePath(set, name string) string { return Dir + "/" + set + "/" + name }

func newPage(data []byte) *page {
	// What follows the last newline is still being written, or is damage.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	return &page{data: data, stored: len(data)}
}

func (p *page) grew() bool { return len(p.data) > p.stored }

// lines returns the live lines, without their + signs.
func (p *page) lines() []string {
	_, rest, more := strings.Cut(string(p.data), "+")
	lines := make([]string, 0, strings.Count(rest, "+")+1)
	for more {
		lines = append(lines, rest[:strings.IndexByte(rest, '\n')])
		_, rest, more = strings.Cut(rest, "+")
	}
	return lines
}

func (p *page) newest(n int) (lines []string) {
	for rest := p.data; len(lines) < n; {
		at := bytes.LastIndexByte(rest, '+')
		if at < 0 {
			break
		}
		line, _, _ := bytes.Cut(p.data[at+1:], []byte("\n"))
		lines = append(lines, string(line))
		rest = rest[:at]
	}
	slices.Reverse(lines)
	return lines
}

func (p *page) containing(text string) (lines []string) {
	for rest := p.data; ; {
		at := bytes.Index(rest, []byte(text))
		if at < 0 {
			return lines
		}
		var line []byte
		line, rest, _ = bytes.Cut(rest[bytes.LastIndexByte(rest[:at], '\n')+1:], []byte("\n"))
		if live, ok := bytes.CutPrefix(line, []byte("+")); ok {
			lines = append(lines, string(live))
		}
	}
}

func (p *page) has(line string) bool { return bytes.Contains(p.data, []byte("+"+line+"\n")) }

func (p *page) add(line string) { p.data = append(p.data, "+"+line+"\n"...) }

func (p *page) remove(line string) {
	live := []byte("+" + line + "\n")
	switch at := bytes.Index(p.data, live); {
	case at >= p.stored:
		p.data = slices.Delete(p.data, at, at+len(live))
	case at >= 0:
		p.data[at] = '-'
		p.flipped = append(p.flipped, at)
	}
}

func (p *page) ops(set, name string, rules Rules) (entered, left []journal.Op) {
	if !p.grew() && len(p.flipped) == 0 {
		return nil, nil
	}
	path := pagePath(set, name)
	live := bytes.Count(p.data, []byte("+"))
	leaving := p.flipped
	switch {
	case live == 0 && rules.DropsDir(set):
		return nil, []journal.Op{{Kind: journal.RemoveUp, Path: path}}
	case live == 0 && !rules.KeepsPages(set):
		return nil, []journal.Op{{Kind: journal.Remove, Path: path}}
	case p.grew() && bytes.Count(p.data, []byte("\n")) > 2*live+compactAbove:
		var data []byte
		data, leaving = p.compacted()
		entered = []journal.Op{{Kind: journal.Put, Path: path, Data: data}}
	case p.grew():
		entered = []journal.Op{journal.Write(path, int64(p.stored), p.data[p.stored:])}
	}
	for _, at := range leaving {
		left = append(left, journal.Op{Kind: journal.Patch, Path: path, Offset: int64(at), Data: []byte{'-'}})
	}
	return entered, left
}

// compacted is the page without its dead lines. Those that are only now leaving come first, still
// live, at the given offsets: they must not go before their items have joined other sets.
func (p *page) compacted() (data []byte, leaving []int) {
	var next page
	for _, at := range p.flipped {
		line, _, _ := bytes.Cut(p.data[at+1:], []byte("\n"))
		leaving = append(leaving, len(next.data))
		next.add(string(line))
	}
	for _, line := range p.lines() {
		next.add(line)
	}
	return next.data, leaving
}
