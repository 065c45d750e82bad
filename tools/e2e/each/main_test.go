// Package each tests `tasks each` on seeded random input: against GNU parallel, against real
// shells, and with its processes killed.
package each

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

var seed = flag.Uint64("seed", 1, "of the random items and lines")

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// dice draws from one seeded sequence.
type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(*seed, 0))} }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// join strings together from one to most pieces.
func (d dice) join(most int, pieces ...string) string {
	var text strings.Builder
	for range 1 + d.IntN(most) {
		text.WriteString(d.pick(pieces...))
	}
	return text.String()
}

func withInput(t *testing.T, w *harness.World, input string, args ...string) harness.Outcome {
	cmd := w.Command(t.Context(), args...)
	cmd.Stdin = strings.NewReader(input)
	return harness.Finish(cmd)
}
