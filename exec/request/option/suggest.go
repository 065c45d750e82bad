package option

import (
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"tasks/taskfs/textutil"
)

// Nearest returns the name that a mistyped word most likely meant, or nothing.
func Nearest(word string, names []string) string {
	word = strings.ToLower(textutil.Clip(word, 64))
	best := ""
	bestScore := 0.8
	for _, name := range names {
		score := smetrics.JaroWinkler(word, name, 0.7, 4)
		if len(word) > 1 && isAnagram(word, name) {
			score = 1 // in a short word, two swapped letters score as no likeness at all
		}
		if score > bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

func isAnagram(a, b string) bool {
	sorted := func(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
	return len(a) == len(b) && slices.Equal(sorted(a), sorted(b))
}
