package taskfs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// The index is sets and counters.
//
// A set is a directory of pages, and a page is lines that start with + or -. A
// member joins by an appended line and leaves when its + is overwritten, so both
// cost one small write, leaving needs no room, and readers need no lock.
//
// A counter is a file of one fixed-width number.

// index caches what one View has read, with a transaction's changes on top.
type index struct {
	root     *Root
	sets     map[string]map[string]*page
	counters map[string]*counter
	blank    bool  // built from nothing, whatever is on the disk
	err      error // the first failure to read; it fails the transaction
}

type page struct {
	data    []byte
	stored  int   // how much of data is on the disk
	flipped []int // offsets of the + signs to overwrite
}

type counter struct {
	value, was int64
	stored     bool
}

// compactAbove is how many dead lines a page may carry, beyond as many as are live.
const compactAbove = 64

func newIndex(root *Root) *index {
	return &index{root: root, sets: map[string]map[string]*page{}, counters: map[string]*counter{}}
}

func (x *index) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

func (x *index) read(path string) ([]byte, bool) {
	if x.blank {
		return nil, false
	}
	data, err := disk.ReadFile(x.root.abs(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		x.fail(err)
	}
	return data, err == nil
}

func pagePath(set, name string) string { return indexDir + "/" + set + "/" + name }

func counterPath(name string) string { return indexDir + "/count/" + name }

func counterText(value int64) []byte { return fmt.Appendf(nil, "%20d\n", value) }

func (x *index) page(set, name string) *page {
	if x.sets[set] == nil {
		x.sets[set] = map[string]*page{}
	}
	p := x.sets[set][name]
	if p == nil {
		data, _ := x.read(pagePath(set, name))
		// What follows the last newline is still being written, or is damage.
		data = data[:bytes.LastIndexByte(data, '\n')+1]
		p = &page{data: data, stored: len(data)}
		x.sets[set][name] = p
	}
	return p
}

// pages lists the names of a set's pages, sorted.
func (x *index) pages(set string) []string {
	names, err := disk.ReadNames(x.root.abs(indexDir + "/" + set))
	x.fail(err)
	for name, p := range x.sets[set] {
		if len(p.data) > p.stored {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// subsets lists the sets of one kind, sorted.
func (x *index) subsets(kind string) []string {
	names, err := disk.ReadNames(x.root.abs(indexDir + "/" + kind))
	x.fail(err)
	for set := range x.sets {
		if name, ok := strings.CutPrefix(set, kind+"/"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// lines returns a page's members, without their + signs.
func (p *page) lines() (lines []string) {
	_, rest, more := strings.Cut(string(p.data), "+")
	for lines = make([]string, 0, strings.Count(rest, "+")+1); more; _, rest, more = strings.Cut(rest, "+") {
		lines = append(lines, rest[:strings.IndexByte(rest, '\n')])
	}
	return lines
}

func (x *index) add(m member) {
	p := x.page(m.set, m.page)
	p.data = append(p.data, "+"+m.line+"\n"...)
}

func (x *index) remove(m member) {
	p := x.page(m.set, m.page)
	line := []byte("+" + m.line + "\n")
	switch at := bytes.Index(p.data, line); {
	case at >= p.stored:
		p.data = slices.Delete(p.data, at, at+len(line))
	case at >= 0:
		p.data[at] = '-'
		p.flipped = append(p.flipped, at)
	}
}

// move turns one task's entries into others.
func (x *index) move(from, to entries) {
	for _, m := range from.members {
		if !slices.Contains(to.members, m) {
			x.remove(m)
		}
	}
	for _, m := range to.members {
		if !slices.Contains(from.members, m) {
			x.add(m)
		}
	}
	for _, name := range from.counters {
		if !slices.Contains(to.counters, name) {
			x.count(name, -1)
		}
	}
	for _, name := range to.counters {
		if !slices.Contains(from.counters, name) {
			x.count(name, +1)
		}
	}
}

func (x *index) counter(name string) *counter {
	c := x.counters[name]
	if c == nil {
		c = &counter{}
		if data, ok := x.read(counterPath(name)); ok {
			value, err := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64)
			c.value, c.stored = value, err == nil
		} else if !x.blank {
			c.value = impliedCount(name)
		}
		c.was = c.value
		x.counters[name] = c
	}
	return c
}

// count adds to a counter, and returns its new value.
func (x *index) count(name string, delta int64) int64 {
	c := x.counter(name)
	c.value += delta
	return c.value
}

// ops returns the changes that add to the index, and those that take from it.
func (x *index) ops() (entered, left []op) {
	for _, set := range slices.Sorted(maps.Keys(x.sets)) {
		for _, name := range slices.Sorted(maps.Keys(x.sets[set])) {
			more, fewer := x.sets[set][name].ops(set, pagePath(set, name))
			entered, left = append(entered, more...), append(left, fewer...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(x.counters)) {
		c, path := x.counters[name], counterPath(name)
		digits := counterText(c.value)
		environment, counts := environmentCountedBy(name)
		switch {
		case counts && c.value <= 0: // even a new one, if its tasks were settled as they were admitted
			left = append(left, op{kind: opRemove, path: environment}, op{kind: opRemove, path: path})
		case c.value == c.was:
		case c.stored:
			left = append(left, op{kind: opPatch, path: path, data: digits})
		case c.value != impliedCount(name):
			left = append(left, op{kind: opPut, path: path, data: digits})
		}
	}
	return entered, left
}

func (p *page) ops(set, path string) (entered, left []op) {
	grew := len(p.data) > p.stored
	if !grew && len(p.flipped) == 0 {
		return nil, nil
	}
	live := bytes.Count(p.data, []byte("+"))
	switch {
	case live == 0 && set != runningSet:
		return nil, []op{{kind: removalFrom(set), path: path}}
	case grew && bytes.Count(p.data, []byte("\n")) > 2*live+compactAbove:
		var compact []byte
		for _, line := range p.lines() {
			compact = append(compact, "+"+line+"\n"...)
		}
		return nil, []op{{kind: opPut, path: path, data: compact}}
	case grew:
		entered = []op{write(path, int64(p.stored), p.data[p.stored:])}
	}
	for _, at := range p.flipped {
		left = append(left, op{kind: opPatch, path: path, offset: int64(at), data: []byte{'-'}})
	}
	return entered, left
}

// Ref is a member of a set: a task that may be worth loading.
type Ref struct {
	Seq int64
	Key task.Key
}

// parseLine reads "SEQ KEY [DETAIL]".
func parseLine(line string) (ref Ref, detail string, ok bool) {
	seq, rest, _ := strings.Cut(line, " ")
	key, detail, _ := strings.Cut(rest, " ")
	ref.Key = task.Key(key)
	ref.Seq, _ = strconv.ParseInt(seq, 10, 64)
	owner, id := ref.Key.Split()
	return ref, detail, ref.Seq > 0 && owner != "" && id != "" && owner[0] != '.' && id[0] != '.' && !strings.Contains(id, "/")
}
