package units

import (
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"tasks/taskfs/fault"
)

// exactSum adds up the NUMBER UNIT pairs of text without rounding.
func exactSum(text string, units map[string]int64) *big.Rat {
	sum := new(big.Rat)
	for _, pair := range regexp.MustCompile(`([0-9.]+)\s*([a-zµ]*)`).FindAllStringSubmatch(strings.ToLower(text), -1) {
		number, _ := new(big.Rat).SetString(pair[1])
		sum.Add(sum, number.Mul(number, big.NewRat(units[pair[2]], 1)))
	}
	return sum
}

// nearExact allows for the rounding to a whole number, and for that of a float64.
func nearExact(got int64, want *big.Rat) bool {
	off, _ := new(big.Rat).Sub(big.NewRat(got, 1), want).Float64()
	return max(off, -off) <= 1+float64(got)*1e-12
}

// FuzzDuration checks that a duration agrees with a grammar and exact arithmetic, and reads back as stored.
func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90", "90s", "1.5h", "1H30m", "2d", "010", " 1ms ", "1µs", "", "-1", "1e3", "36500d", "36501d", "1h1", "."} {
		f.Add(seed)
	}
	units := map[string]int64{"": 1e9, "ns": 1, "us": 1e3, "µs": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9, "d": 86400e9}
	const number = `(\d+\.?\d*|\.\d+)`
	grammar := regexp.MustCompile(`^(` + number + `|(` + number + `(ns|us|µs|ms|s|m|h|d))+)$`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseDuration(text)
		wellFormed := grammar.MatchString(strings.ToLower(strings.TrimSpace(text)))
		if err != nil {
			if fault.CodeOf(err) != fault.Invalid || wellFormed && exactSum(text, units).Cmp(big.NewRat(int64(maxDuration-time.Second), 1)) < 0 {
				t.Fatalf("%q was refused: %v", text, err)
			}
			return
		}
		if !wellFormed || got < 0 || got > Duration(maxDuration) || !nearExact(int64(got), exactSum(text, units)) {
			t.Fatalf("%q was read as %s", text, got)
		}
		// A record stores it as text, and must read back as it was.
		if again, err := ParseDuration(got.String()); err != nil || again != got {
			t.Fatalf("%s was read back as %s, %v", got, again, err)
		}
	})
}

// FuzzSize checks that a size agrees with a grammar and exact arithmetic.
func FuzzSize(f *testing.F) {
	for _, seed := range []string{"4096", "64k", "10MB", "1GiB", "1.5 kib", "010", "0", "1.5", "-1", "1e3", "1048577t", "k"} {
		f.Add(seed)
	}
	units := map[string]int64{"": 1, "b": 1}
	for i, prefix := range []string{"k", "m", "g", "t"} {
		for _, suffix := range []string{"", "b", "ib"} {
			units[prefix+suffix] = 1024 << (10 * i)
		}
	}
	grammar := regexp.MustCompile(`^(\d+\.?\d*|\.\d+)(b|[kmgt](i?b)?)?$`)
	plainlyGood := regexp.MustCompile(`^\d{1,6}(b|[kmgt](i?b)?)?$`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseSize(text)
		if err != nil {
			if fault.CodeOf(err) != fault.Invalid || plainlyGood.MatchString(strings.ToLower(text)) {
				t.Fatalf("%q was refused: %v", text, err)
			}
			return
		}
		tight := strings.Join(strings.Fields(strings.ToLower(text)), "")
		if !grammar.MatchString(tight) || got < 0 || got > maxSize || !nearExact(int64(got), exactSum(tight, units)) {
			t.Fatalf("%q was read as %d", text, got)
		}
	})
}
