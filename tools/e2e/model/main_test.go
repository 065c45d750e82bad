package model

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"tasks/tools/e2e/harness"
)

var (
	operations = flag.Int64("operations", 200, "run at least this many operations")
	kills      = flag.Int64("kills", 15, "go on until this many processes have been killed")
	seed       = flag.Uint64("seed", 1, "the seed of the clients' choices")
)

const (
	clients        = 4
	stepsPerClient = 25
	// calmEvery makes some rounds free of kills: in those, nothing excuses a loss.
	calmEvery = 4
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == workerRole {
		os.Exit(work(os.Args[2]))
	}
	os.Exit(harness.Main(m))
}

// tally counts what the whole run did.
type tally struct {
	operations, callersKilled, othersKilled atomic.Int64
	outcomes                                map[string]int
}

func (t *tally) kills() int64 { return t.callersKilled.Load() + t.othersKilled.Load() }

func TestModel(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("finding a lost task's processes needs /proc")
	}
	w := harness.NewWorld(t)
	for queue, slots := range queueSlots() {
		w.Tasks(t, "queue", "set", queue, "--slots", decimal(slots))
	}
	if err := os.Mkdir(filepath.Join(w.Dir, traceDir), 0o700); err != nil {
		t.Fatal(err)
	}
	total := &tally{outcomes: map[string]int{}}
	for round := uint64(0); !t.Failed() && (total.operations.Load() < *operations || total.kills() < *kills); round++ {
		m := &model{t: t, world: w, total: total, round: round, calm: round%calmEvery == 1}
		var working sync.WaitGroup
		for i := range uint64(clients) {
			working.Go(client{m, rand.New(rand.NewPCG(*seed, round*clients+i))}.run)
		}
		working.Wait()
		m.audit()
	}
	t.Logf("seed %d: %d operations; killed %d callers and %d other processes; outcomes %v",
		*seed, total.operations.Load(), total.callersKilled.Load(), total.othersKilled.Load(), total.outcomes)
}
