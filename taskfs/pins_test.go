package taskfs

import (
	"slices"
	"testing"
)

func TestPins(t *testing.T) {
	dir := t.TempDir()
	one, two, observer := &Pins{path: dir}, &Pins{path: dir}, &Pins{path: dir}
	defer observer.Close()
	expect := func(want ...int64) {
		t.Helper()
		var got []int64
		for seq := range int64(10) {
			if observer.HeldByOthers(seq) {
				got = append(got, seq)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v are pinned, want %v", got, want)
		}
	}
	one.Add([]int64{7, 3, 2, 4, 3})
	two.Add([]int64{4})
	expect(2, 3, 4, 7)
	one.Drop(3)
	one.Drop(4)
	expect(2, 4, 7)
	one.Close()
	expect(4)

	var scattered []int64
	for i := range int64(maxPinRanges + 1) {
		scattered = append(scattered, 6+2*i)
	}
	two.Add(scattered)
	expect(4, 6, 7, 8, 9)
	two.Close()
	expect()
}
