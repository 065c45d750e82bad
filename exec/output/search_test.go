package output

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

func format(t testing.TB, log *tasklog.Log, query Query, final bool) (string, *Excerpt) {
	since := max(query.Since, 0)
	excerpt, err := Select(log, query, Position{since, since}, final)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	f := NewFormatter(&text, query)
	if err := f.Write(excerpt, nil); err != nil {
		t.Fatal(err)
	}
	if err := f.Flush(); err != nil {
		t.Fatal(err)
	}
	return text.String(), excerpt
}

// paged reads a log that grows by random steps, a page at a time.
func paged(t *testing.T, r *rand.Rand, log *tasklog.Log, query Query) (pages []string) {
	query.WholeCharacters = true
	query.Since = 0
	sofar := *log
	sofar.End = 0
	for query.Since < log.End {
		sofar.End = min(sofar.End+r.Int64N(30), log.End)
		text, excerpt := format(t, &sofar, query, sofar.End == log.End)
		if sofar.End == log.End && excerpt.End() == query.Since {
			t.Fatalf("stuck at %d of %d", query.Since, log.End)
		}
		pages = append(pages, text)
		query.Since = excerpt.End()
	}
	return pages
}

func grepQuery(t testing.TB, pattern string, context int) Query {
	query := NewQuery()
	query.Context = context
	var err error
	if query.Grep, err = ParsePattern(pattern); err != nil {
		t.Fatal(err)
	}
	return query
}

func randomWords(r *rand.Rand, n int, words ...string) []string {
	chosen := make([]string, n)
	for i := range chosen {
		chosen[i] = words[r.IntN(len(words))]
	}
	return chosen
}

// cutUp cuts text anywhere.
func cutUp(r *rand.Rand, text string, longest int) (pieces []string) {
	for text != "" {
		n := min(1+r.IntN(longest), len(text))
		pieces = append(pieces, text[:n])
		text = text[n:]
	}
	return pieces
}

func TestNoPageSplitsACharacterOrACode(t *testing.T) {
	wholes := [2][]string{{"a", "€", "𝄞", "\x1b[31m", "\x1b]8;;url\x1b\\"}, {"b", "é", "\n", "\x1b[0m", "\x1b]0;€\a"}}
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		var words, rest [2][]string
		for stream := range words {
			words[stream] = randomWords(r, 20, wholes[stream]...)
			rest[stream] = cutUp(r, strings.Join(words[stream], ""), 6)
		}
		pieces := make([]string, 2*max(len(rest[0]), len(rest[1])))
		for stream := range rest {
			for i, piece := range rest[stream] {
				pieces[2*i+stream] = piece
			}
		}
		query := NewQuery()
		query.MaxBytes = units.Size(1 + r.IntN(20))
		for _, page := range paged(t, r, logOf(t, pieces...), query) {
			for page != "" {
				stream := slices.IndexFunc(words[:], func(left []string) bool { return len(left) > 0 && strings.HasPrefix(page, left[0]) })
				if stream < 0 {
					t.Fatalf("seed %d: a page ends with %q, and what is due is %q", seed, page, words)
				}
				page = page[len(words[stream][0]):]
				words[stream] = words[stream][1:]
			}
		}
		if len(words[0])+len(words[1]) > 0 {
			t.Fatalf("seed %d: never read: %q", seed, words)
		}
	}
}

// grep shows some of the matches among lines, as grep -C does.
func grep(lines []string, all, shown []int, context int) string {
	var text strings.Builder
	last := -1
	for i, line := range lines {
		near := func(match int) bool {
			hidden := func(other int) bool {
				return other >= min(i, match) && other <= max(i, match) && !slices.Contains(shown, other)
			}
			return max(i-match, match-i) <= context && !slices.ContainsFunc(all, hidden)
		}
		if !slices.ContainsFunc(shown, near) {
			continue
		}
		if last >= 0 && i > last+1 && context > 0 {
			text.WriteString(separator)
		}
		text.WriteString(line + "\n")
		last = i
	}
	return text.String()
}

func TestSearchAgainstRegexp(t *testing.T) {
	patterns := []string{
		"CUDA", "CUDA|Killed", "(?i)killed", "(?i)cuda|x", "^x", "x$", "^$", `\d+ x`, "CU(DA|x)", "[xK]i?", "x{2}", "é|€", "(x|CU)+DA", `x\nx`, "x*",
	}
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		words := randomWords(r, 120, "CU", "DA", "Killed", "\u212ailled", "x", "7 ", "é", "\n", "\n", "\n", "\r\n", "\r", "\x1b[1m")
		text := strings.Join(words, "")
		var pieces []string
		for piece := range slices.Chunk(words, 1+r.IntN(60)) {
			pieces = append(pieces, strings.Join(piece, ""))
		}
		log := logOf(t, pieces...)
		pattern := patterns[r.IntN(len(patterns))]
		var lines []string
		var all []int
		for line := range strings.Lines(textutil.PlainText(text)) {
			line = strings.TrimSuffix(line, "\n")
			if regexp.MustCompile(pattern).MatchString(line) {
				all = append(all, len(lines))
			}
			lines = append(lines, line)
		}
		expect := func(what, got, want string) {
			if got != want {
				t.Fatalf("seed %d, %s of %q in %q:\ngot  %q\nwant %q", seed, what, pattern, text, got, want)
			}
		}
		query := grepQuery(t, pattern, r.IntN(3))
		got, _ := format(t, log, query, true)
		expect("all", got, grep(lines, all, all, query.Context))

		n := r.IntN(len(all) + 1)
		head, tail, pages := query, query, grepQuery(t, pattern, 0)
		head.Head = n
		got, _ = format(t, log, head, true)
		expect(fmt.Sprint("the first ", n), got, grep(lines, all, all[:n], query.Context))
		tail.Tail = n
		got, _ = format(t, log, tail, true)
		expect(fmt.Sprint("the last ", n), got, grep(lines, all, all[len(all)-n:], query.Context))
		pages.MaxBytes = 200
		expect("pages", strings.Join(paged(t, r, log, pages), ""), grep(lines, all, all, 0))
	}
}

// A block ends every 64 KiB, and a piece of a line every longestLine.
func TestSearchAcrossSeams(t *testing.T) {
	query := grepQuery(t, "needle", 1)
	got, _ := format(t, logOf(t, strings.Repeat("hay\n", 16<<10-1)+"a needle\nb\nc\n"), query, true)
	if want := "hay\na needle\nb\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	got, _ = format(t, logOf(t, strings.Repeat("x", longestLine-3)+"needle\n"), grepQuery(t, "needle", 0), true)
	if strings.TrimLeft(got, "x") != "needle\n" {
		t.Errorf("in a long line it found %.40q", got)
	}
}

func TestASearchKeepsToItsSize(t *testing.T) {
	query := grepQuery(t, "€", 0)
	query.MaxBytes = 9
	log := logOf(t, "€1\n€2\n€3\n-\n")
	if got, excerpt := format(t, log, query, true); got != "€3\n" || !excerpt.Truncated() {
		t.Errorf("the last matches are %q", got)
	}
	if got, _ := format(t, logOf(t, "€€€€\n"), query, true); got != "€€\n" {
		t.Errorf("a long line is cut to %q", got)
	}
}

// FuzzPattern checks that looking for literals first finds the lines that regexp does.
func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{"ab|cd", "(?i)kEy", `a[bc]d\b`, "(a|b)(c|d)+e?", "\ufffd", `[^\x00-\x{10FFFF}]`, "a|"} {
		f.Add(pattern, "abd\n\u212aey\nbc\n\xff\n\nKEY cd")
	}
	f.Fuzz(func(t *testing.T, expression, text string) {
		pattern, err := ParsePattern(expression)
		if err != nil {
			return
		}
		finder := newFinder(pattern)
		finder.reset([]byte(text))
		var got, want []string
		for start, end := finder.nextLine(0); start < end; start, end = finder.nextLine(end) {
			got = append(got, text[start:end])
		}
		for line := range strings.Lines(text) {
			if pattern.regexp.MatchString(strings.TrimSuffix(line, "\n")) {
				want = append(want, line)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("found %q, want %q", got, want)
		}
	})
}
