package render

import (
	"slices"
	"strings"
)

const elision = "…"

// family is titles that are variations of one command, as those of a sweep are.
type family struct {
	rows  []int
	words [][]string // of each row
	// varies tells the words that set a row apart from those that the whole family has.
	varies [][]bool
}

// families groups titles by their first two words, or by the first where the second is what varies.
func families(titles []string) []*family {
	words := make([][]string, len(titles))
	alike := map[string]map[string]bool{}
	for i, title := range titles {
		words[i] = strings.Fields(title)
		key := opening(words[i], 2)
		if alike[key] == nil {
			alike[key] = map[string]bool{}
		}
		alike[key][title] = true
	}
	var all []*family
	byKey := map[string]*family{}
	for i := range titles {
		key := opening(words[i], 2)
		if len(alike[key]) == 1 {
			key = opening(words[i], 1)
		}
		if byKey[key] == nil {
			byKey[key] = &family{}
			all = append(all, byKey[key])
		}
		byKey[key].rows = append(byKey[key].rows, i)
		byKey[key].words = append(byKey[key].words, words[i])
	}
	return slices.DeleteFunc(all, func(f *family) bool { return !f.compare() })
}

// opening is the first words, less the values of any that are NAME=VALUE.
func opening(words []string, n int) string {
	var key strings.Builder
	for _, word := range words[:min(n, len(words))] {
		name, _, _ := strings.Cut(word, "=")
		key.WriteString(name + " ")
	}
	return key.String()
}

// compare fills in varies, and reports whether the rows differ, and yet are more alike than not.
func (f *family) compare() bool {
	// Where all are of one length, a word is known by its position. Otherwise, by the flag before it.
	type token struct {
		position   int
		flag, word string
	}
	aligned := !slices.ContainsFunc(f.words, func(words []string) bool { return len(words) != len(f.words[0]) })
	tokenAt := func(words []string, i int) token {
		switch {
		case aligned:
			return token{position: i, word: words[i]}
		case isValue(words, i):
			return token{flag: words[i-1], word: words[i]}
		}
		return token{word: words[i]}
	}
	rowsWith := map[token]int{}
	for _, words := range f.words {
		seen := map[token]bool{}
		for i := range words {
			seen[tokenAt(words, i)] = true
		}
		for t := range seen {
			rowsWith[t]++
		}
	}
	varying, shared := 0, 0
	for _, words := range f.words {
		varies := make([]bool, len(words))
		for i := range words {
			varies[i] = rowsWith[tokenAt(words, i)] < len(f.words)
			if varies[i] {
				varying++
			} else {
				shared++
			}
		}
		f.varies = append(f.varies, varies)
	}
	return varying > 0 && (aligned || shared >= varying)
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") }

// isValue reports whether a word follows a flag, and is not another.
func isValue(words []string, i int) bool {
	_, isNumber := decimal(words[i])
	return i > 0 && isFlag(words[i-1]) && (isNumber || !isFlag(words[i]))
}

// brevity is how much is left out of a title.
type brevity int

const (
	keepOpening brevity = iota // the first two words, what varies, and its flags
	keepFlags                  // what varies, and its flags
	keepValues                 // only what varies
	keepEnds                   // and of that, only the part of each word that does
)

// shorten writes each row at a brevity. An ellipsis stands for the first words left out.
func (f *family) shorten(level brevity) []string {
	titles := make([]string, len(f.words))
	starts := f.sharedStarts()
	for row, words := range f.words {
		var kept []string
		elided := false
		for i, word := range words {
			leadsValue := i+1 < len(words) && f.varies[row][i+1] && isValue(words, i+1)
			switch {
			case f.varies[row][i] && level == keepEnds && i < len(starts) && len(starts[i]) > 1:
				kept = append(kept, elision+word[len(starts[i]):])
			case f.varies[row][i], leadsValue && level <= keepFlags, i < 2 && level == keepOpening:
				kept = append(kept, word)
			case !elided && level < keepEnds:
				kept = append(kept, elision)
				elided = true
			}
		}
		titles[row] = strings.Join(kept, " ")
		if titles[row] == "" {
			titles[row] = elision
		}
	}
	return titles
}

// sharedStarts is, for each position that all rows have, the directories or the like that all
// their words there start with.
func (f *family) sharedStarts() []string {
	starts := slices.Clone(f.words[0])
	for _, words := range f.words {
		starts = starts[:min(len(starts), len(words))]
		for i, start := range starts {
			same := 0
			for same < min(len(start), len(words[i])) && start[same] == words[i][same] {
				same++
			}
			starts[i] = start[:strings.LastIndexAny(start[:same], "/=_")+1]
		}
	}
	return starts
}

// distinctWidth is the least width at which titles, cut after a whole word, still differ as they do in full.
func distinctWidth(titles []string) (width int) {
	sorted := slices.Compact(slices.Sorted(slices.Values(titles)))
	for i := 1; i < len(sorted); i++ {
		a, b := strings.Fields(sorted[i-1]), strings.Fields(sorted[i])
		same := 0
		for same < min(len(a), len(b)) && a[same] == b[same] {
			same++
		}
		for _, words := range [][]string{a, b} {
			needed := widthOf(strings.Join(words[:min(same+1, len(words))], " "))
			if same+1 < len(words) {
				needed += widthOf(elision)
			}
			width = max(width, needed)
		}
	}
	return width
}

// widthToDiffer is the room in which titles can show the flags that they differ in.
func widthToDiffer(titles []string) (width int) {
	for _, f := range families(titles) {
		width = max(width, distinctWidth(f.shorten(keepFlags)))
	}
	return width
}

// showDifferences leaves out of titles the words that they share, if cutting them to the width
// would hide what they differ in.
func showDifferences(titles []string, width int) []string {
	shown := slices.Clone(titles)
	for _, f := range families(titles) {
		texts := make([]string, len(f.rows))
		for i, row := range f.rows {
			texts[i] = titles[row]
		}
		for level := keepOpening; level <= keepEnds && distinctWidth(texts) > width; level++ {
			texts = f.shorten(level)
		}
		for i, row := range f.rows {
			shown[row] = texts[i]
		}
	}
	return shown
}
