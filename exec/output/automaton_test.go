package output

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func expectAsRegexp(t *testing.T, a *automaton, line string) {
	t.Helper()
	if got, want := a.matches([]byte(line)), a.pattern.regexp.MatchString(line); got != want {
		t.Fatalf("%s on %q: got %v, want %v", a.pattern.regexp, line, got, want)
	}
}

func TestAutomatonAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	atoms := []string{
		"a", "b", "k", "é", ".", `\d`, `\w`, `\s`, `\pL`, "[^a]", `[^\x00-\x{10ffff}]`, `\x{fffd}`, `\n`, "(?s:.)",
		"^", "$", `\A`, `\z`, `\b`, `\B`, "(a|)", "(b|1é)", "|", "(?i)",
		"a*", `\w+`, "b?", ".*?", `\d{2}`, "(a?b?)*", "[ab]{1,3}",
	}
	for range 2000 {
		a := newAutomaton(grepQuery(t, strings.Join(randomWords(r, 1+r.IntN(5), atoms...), ""), 0).Grep)
		for range 30 {
			expectAsRegexp(t, a, strings.Join(randomWords(r, r.IntN(7), "a", "b", "A", "1", " ", "é", "É", "\u212a", "\xff", "\xc3", "\x00"), ""))
		}
	}
}

func TestAutomatonIsBounded(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	a := newAutomaton(grepQuery(t, "a.{30}b$", 0).Grep)
	for range 1000 {
		expectAsRegexp(t, a, strings.Join(randomWords(r, 50, "a", "b", "é"), ""))
	}
	if a.size <= maxAutomaton || a.size > maxAutomaton+4096 {
		t.Errorf("it takes %d bytes, and should have stopped at %d", a.size, maxAutomaton)
	}
}
