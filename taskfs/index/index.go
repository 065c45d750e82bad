// Package index keeps sets of lines, and counters, that can be read without a lock.
//
// A set is a directory of pages, and a page is a file of lines that start with + or -. A
// member joins by appending a line, and leaves by overwriting its + with -. So each costs one
// small write, and leaving needs no room. A page is removed when it is empty, and rewritten
// when it grows while most of it is dead. A line must not contain + or a newline.
//
// A counter is a file of one fixed-width number.
//
// An Index caches what it has read, with its own changes on top. It writes nothing: Ops turns
// the changes into journal ops. The package does not know what the lines mean.
package index

import (
	"maps"
	"slices"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
)

// Dir is the index's directory, relative to the root.
const Dir = "index"

// Rules is what differs between one set or counter and another.
type Rules struct {
	// KeepsPages reports whether a set's pages stay when they are empty.
	KeepsPages func(set string) bool
	// DropsDir reports whether a set's directory goes with its last page.
	DropsDir func(set string) bool
	// CountedFile names the file, if any, whose users a counter counts. Both are removed when
	// the count reaches 0. Most such files have one user, so a missing counter means 1.
	CountedFile func(counter string) (path string, ok bool)
}

// Member is one line of one page of a set.
type Member struct{ Set, Page, Line string }

// Entries is one item's part in the index: its lines, and the counters that count it.
type Entries struct {
	Members  []Member
	Counters []string
}

// Index is one reading of the index. It is not safe for concurrent use.
type Index struct {
	root     string
	rules    Rules
	sets     map[string]map[string]*page
	counters map[string]*counter
	blank    bool
	err      error
}

// New starts reading the index of the root at a path.
func New(root string, rules Rules) *Index {
	return &Index{root: root, rules: rules, sets: map[string]map[string]*page{}, counters: map[string]*counter{}}
}

// NewBlank starts an index whose pages and counters are empty, whatever is on the disk.
func NewBlank(root string, rules Rules) *Index {
	x := New(root, rules)
	x.blank = true
	return x
}

// Err is the first error met in reading. After one, the answers are incomplete.
func (x *Index) Err() error { return x.err }

func (x *Index) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

func (x *Index) read(path string) (data []byte, found bool) {
	if x.blank {
		return nil, false
	}
	data, err := disk.ReadFile(x.root + "/" + path)
	x.fail(disk.IgnoreMissing(err))
	return data, err == nil
}

func (x *Index) list(dir string) []string {
	names, err := disk.ReadNames(x.root + "/" + Dir + "/" + dir)
	x.fail(err)
	return names
}

func (x *Index) page(set, name string) *page {
	if x.sets[set] == nil {
		x.sets[set] = map[string]*page{}
	}
	p := x.sets[set][name]
	if p == nil {
		data, _ := x.read(pagePath(set, name))
		p = newPage(data)
		x.sets[set][name] = p
	}
	return p
}

// Lines returns the members of one page, in the order in which they joined.
func (x *Index) Lines(set, page string) []string { return x.page(set, page).lines() }

// Newest returns the last n members to have joined a page, in that order. It costs next to
// nothing for each of the others.
func (x *Index) Newest(set, page string, n int) []string { return x.page(set, page).newest(n) }

// Containing returns those of Lines that contain a text.
func (x *Index) Containing(set, page, text string) []string {
	return x.page(set, page).containing(text)
}

// Pages lists the names of a set's pages, sorted.
func (x *Index) Pages(set string) []string {
	names := x.list(set)
	for name, p := range x.sets[set] {
		if p.grew() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Subsets lists the NAME of each set that is called KIND/NAME, sorted.
func (x *Index) Subsets(kind string) []string {
	names := x.list(kind)
	for set := range x.sets {
		if name, ok := strings.CutPrefix(set, kind+"/"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Remove takes a member out of its set, if it is there.
func (x *Index) Remove(m Member) { x.page(m.Set, m.Page).remove(m.Line) }

// Ensure adds a member to its set, unless it is there.
func (x *Index) Ensure(m Member) {
	if p := x.page(m.Set, m.Page); !p.has(m.Line) {
		p.add(m.Line)
	}
}

// Move replaces one item's entries, touches only those that differ, and returns the members
// among them.
func (x *Index) Move(from, to Entries) (left, joined []Member) {
	left = without(from.Members, to.Members)
	for _, m := range left {
		x.Remove(m)
	}
	joined = without(to.Members, from.Members)
	for _, m := range joined {
		x.page(m.Set, m.Page).add(m.Line)
	}
	for _, name := range without(from.Counters, to.Counters) {
		x.counter(name).value--
	}
	for _, name := range without(to.Counters, from.Counters) {
		x.counter(name).value++
	}
	return left, joined
}

// without returns the items that are not among the others, in linear time.
func without[T comparable](items, others []T) []T {
	if len(items) == 0 || len(others) == 0 {
		return items
	}
	const few = 16 // up to here a search is quicker than a map
	among := func(item T) bool { return slices.Contains(others, item) }
	if len(items) > few && len(others) > few {
		set := make(map[T]bool, len(others))
		for _, other := range others {
			set[other] = true
		}
		among = func(item T) bool { return set[item] }
	}
	return slices.DeleteFunc(slices.Clone(items), among)
}

// Ops returns the changes as ops: first those that only add members, then the rest. A caller
// who publishes an item between the two never hides it from a reader.
func (x *Index) Ops() (entered, left []journal.Op) {
	for _, set := range slices.Sorted(maps.Keys(x.sets)) {
		for _, name := range slices.Sorted(maps.Keys(x.sets[set])) {
			added, removed := x.sets[set][name].ops(set, name, x.rules)
			entered = append(entered, added...)
			left = append(left, removed...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(x.counters)) {
		left = append(left, x.counterOps(name)...)
	}
	return entered, left
}
