package index

import "bytes"

// Merge makes here the changes that another reading has made. That must have removed no member
// but those that it added. It must not be used again.
func (x *Index) Merge(other *Index) {
	x.fail(other.err)
	for set, pages := range other.sets {
		for name, theirs := range pages {
			if theirs.grew() {
				x.page(set, name).extend(theirs.data[theirs.stored:])
			}
		}
	}
	for name, theirs := range other.counters {
		if theirs.value != theirs.was {
			x.counter(name).value += theirs.value - theirs.was
		}
	}
}

// extend adds whole lines, which it may keep.
func (p *page) extend(lines []byte) {
	if len(p.data) == 0 {
		p.data = lines
		return
	}
	p.data = append(p.data, lines...)
}

// Agrees reports whether the pages that an earlier reading has read, of the sets that matter,
// are still as it found them.
func (x *Index) Agrees(earlier *Index, matters func(set string) bool) bool {
	for set, pages := range earlier.sets {
		if !matters(set) {
			continue
		}
		for name, theirs := range pages {
			if !bytes.Equal(x.page(set, name).data, theirs.data[:theirs.stored]) {
				return false
			}
		}
	}
	return true
}
