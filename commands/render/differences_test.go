package render

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestShowDifferences(t *testing.T) {
	sweep := []string{"python3 train.py --data /sets/big --lr 0.1 --batch 32", "python3 train.py --data /sets/big --lr 0.1 --batch 64", "python3 train.py --data /sets/big --lr 0.2 --batch 32"}
	for _, c := range []struct {
		titles []string
		width  int
		want   string // the first title
	}{
		{sweep, 60, sweep[0]},
		{sweep, 40, "python3 train.py … --lr 0.1 --batch 32"},
		{sweep, 24, "… --lr 0.1 --batch 32"},
		{sweep, 10, "… 0.1 32"},
		{append(slices.Clone(sweep), "python3 eval.py", "make"), 24, "… --lr 0.1 --batch 32"},
		{[]string{"./train --data /sets/big --amp", "./train --data /sets/big"}, 20, "… --amp"},
		{[]string{"./simulate grid fine --shift -1", "./simulate grid fine --shift -2"}, 14, "… --shift -1"},
		{[]string{"./simulate grid fine 1 2", "./simulate grid fine 2 1"}, 14, "… 1 2"},
		{[]string{"gzip /data/runs/2030/a.fastq", "gzip /data/runs/2030/b.fastq"}, 14, "…a.fastq"},
		{[]string{"echo 'nothing of this is alike'", "echo another-long-word"}, 10, "echo 'nothing of this is alike'"},
		{[]string{"make the same target", "make the same target"}, 10, "make the same target"},
	} {
		if got := showDifferences(c.titles, c.width)[0]; got != c.want {
			t.Errorf("%q in %d columns: got %q, want %q", c.titles, c.width, got, c.want)
		}
	}
}

func TestASweepsRowsStayDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SampledFrom([]string{"1", "2", "-3", "0.001", "runs/a", "runs/b"})
		title := rapid.Custom(func(t *rapid.T) string {
			return "python3 train.py --data /sets/big --a " + strings.Join(rapid.SliceOfN(value, 2, 2).Draw(t, "values"), " --b ")
		})
		titles := rapid.SliceOfNDistinct(title, 2, 20, rapid.ID).Draw(t, "titles")
		width := rapid.IntRange(16, 70).Draw(t, "width")
		seen := map[string]bool{}
		for _, shown := range showDifferences(titles, width) {
			seen[cut(shown, width)] = true
		}
		if len(seen) != len(titles) {
			t.Fatalf("%d titles read as %v", len(titles), seen)
		}
	})
}
