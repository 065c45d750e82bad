package journal

import (
	"path"
	"slices"
)

// compact shortens a run of ops to those that decide its end state. Redoing them never takes
// a file back to an earlier state. So a replay that fails halfway shows no stale status, and
// one that finds nothing lost needs no room.
func compact(ops []Op) []Op {
	erased := map[string]bool{} // by a later op
	superseded := func(name string) bool {
		for name != "." && !erased[name] {
			name = path.Dir(name)
		}
		return erased[name]
	}
	patched := map[extent]bool{} // likewise
	var kept []Op
	for _, o := range slices.Backward(foldWrites(ops)) {
		if o.Kind == Patch {
			at := extent{o.Path, o.Offset, len(o.Data)}
			if patched[at] {
				continue
			}
			patched[at] = true
		}
		if !superseded(o.Path) {
			kept = append(kept, o)
			erased[o.Path] = o.erases()
		}
	}
	slices.Reverse(kept)
	return kept
}

// extent is some bytes of a file.
type extent struct {
	path   string
	offset int64
	length int
}

// erases reports whether nothing that was at an op's path, or below it, is left.
func (o Op) erases() bool {
	return o.Kind == Put || o.Kind == Remove || o.Kind == RemoveUp || o.Kind == Discard
}

// foldWrites merges the patches and appends to a file into the put that made it.
func foldWrites(ops []Op) (folded []Op) {
	puts := map[string]int{}
	for _, o := range ops {
		i, made := puts[o.Path]
		if made && (o.Kind == Patch || o.Kind == Append) && uint64(o.Offset) <= uint64(len(folded[i].Data)) {
			overlap := copy(folded[i].Data[o.Offset:], o.Data)
			folded[i].Data = append(folded[i].Data, o.Data[overlap:]...)
			continue
		}
		delete(puts, o.Path)
		if o.Kind == Put {
			puts[o.Path] = len(folded)
			o.Data = slices.Clone(o.Data)
		}
		folded = append(folded, o)
	}
	return folded
}
