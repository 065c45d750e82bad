package index

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tasks/taskfs/disk"
)

// Differences is where the disk disagrees with an Index.
type Differences struct {
	Pages    []WrongPage
	Counters []WrongCount
}

// WrongPage is a page that differs.
type WrongPage struct {
	Set     string
	Path    string   // relative to the root
	Missing []string // the lines that it lacks; with none, it has only too many
}

// WrongCount is a counter that differs.
type WrongCount struct {
	Name        string
	Want, Found int64
}

// Compare reads the whole index from the disk and compares it with x, which NewBlank made.
// The order of a page's lines does not matter.
func (x *Index) Compare() (Differences, error) {
	err := x.includeStored()
	stored := New(x.root, x.rules)
	var diff Differences
	for _, set := range slices.Sorted(maps.Keys(x.sets)) {
		for _, name := range slices.Sorted(maps.Keys(x.sets[set])) {
			want, found := x.Lines(set, name), stored.Lines(set, name)
			slices.Sort(want)
			slices.Sort(found)
			if slices.Equal(want, found) {
				continue
			}
			diff.Pages = append(diff.Pages, WrongPage{set, pagePath(set, name), without(want, found)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(x.counters)) {
		if want, found := x.Count(name), stored.Count(name); want != found {
			diff.Counters = append(diff.Counters, WrongCount{name, want, found})
		}
	}
	return diff, errors.Join(err, stored.err)
}

// includeStored gives x an empty page or counter for each file that it lacks, so that a file
// which should not exist is compared too.
func (x *Index) includeStored() error {
	top := x.root + "/" + Dir
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, disk.StagedSuffix) {
			return disk.IgnoreMissing(err)
		}
		dir, name := filepath.Split(strings.TrimPrefix(path, top+"/"))
		if set := strings.TrimSuffix(dir, "/"); set == counterDir {
			x.counter(name)
		} else {
			x.page(set, name)
		}
		return nil
	})
}
