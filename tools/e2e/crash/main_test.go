// Package crash proves the durability promises of docs/guarantees.md on the real binary.
//
// A story (stories_test.go) is a few commands. The binary, built with the crashpoints tag,
// asks a referee (referee_test.go) before every write, rename, sync and spawn. One telling
// finds the points; each later one has a fault at one of them (crash_test.go), or is filmed
// so that the power can be cut anywhere in it (power_test.go). Either way the root is then
// held to what its client was told (audit_test.go). full_test.go needs no faults: its disk is real.
package crash

import (
	"flag"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"tasks/tools/e2e/harness"
)

var (
	every     = flag.Bool("every", false, "try every point, and not a sample")
	alternate = flag.Bool("alternate", false, "outside the syncs and the journal, give the points one error each, in turns")
	seed      = flag.Uint64("seed", 1, "chooses the sample, and what each power cut drops")
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m, "crashpoints")) }

func begin(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	preferMemory()
	t.Parallel()
}

// preferMemory spares thousands of roots the wait for a disk. No test here depends on a
// sync having an effect: the power is cut in a model.
var preferMemory = sync.OnceFunc(func() {
	if unix.Access("/dev/shm", unix.W_OK) == nil {
		_ = os.Setenv("TMPDIR", "/dev/shm")
	}
})

// sample returns n of the items, or all of them under -every.
func sample[T any](items []T, n int) []T {
	if *every {
		return items
	}
	return choose(items, n)
}

func choose[T any](items []T, n int) (chosen []T) {
	for _, i := range rand.New(rand.NewPCG(*seed, 0)).Perm(len(items))[:min(n, len(items))] {
		chosen = append(chosen, items[i])
	}
	return chosen
}
