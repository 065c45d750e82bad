package model

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tasks/tools/e2e/harness"
)

var (
	operations    = flag.Int64("operations", 200, "run at least this many operations")
	kills         = flag.Int64("kills", 15, "go on until this many processes have been killed")
	seed          = flag.Uint64("seed", 1, "the seed of the clients' choices")
	sandboxes     = flag.Bool("sandboxes", true, "give some submitters namespaces of their own, where that is allowed")
	longestFreeze = flag.Duration("freeze", 1500*time.Millisecond, "how long a caller may stay stopped with the lock")
)

const (
	clients        = 4
	stepsPerClient = 25
	// calmEvery makes some rounds free of kills: in those, nothing excuses a loss.
	calmEvery = 4
)

func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case workerRole:
		os.Exit(work(os.Args[2]))
	case hookRole:
		openTrace(os.Args[2], "hook", "ran")
		return
	case probeRole:
		fmt.Println(lookAround())
		return
	}
	os.Exit(harness.Main(m))
}

// tally counts what the whole run did.
type tally struct {
	operations, callersKilled, othersKilled atomic.Int64
	freezes, copies                         atomic.Int64
	contexts, events, hooks                 int // that were checked
	repairs                                 int // of tasks whose sandbox had gone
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
	cast := newCast(t, w)
	total := &tally{outcomes: map[string]int{}}
	for round := uint64(0); !t.Failed() && (total.operations.Load() < *operations || total.kills() < *kills); round++ {
		m := &model{t: t, world: w, cast: cast, total: total, round: round, calm: round%calmEvery == 1}
		var working sync.WaitGroup
		for i := range uint64(clients) {
			working.Go(client{m, rand.New(rand.NewPCG(*seed, round*clients+i))}.run)
		}
		working.Wait()
		m.audit()
	}
	t.Logf("seed %d: %d operations; killed %d callers and %d other processes; outcomes %v",
		*seed, total.operations.Load(), total.callersKilled.Load(), total.othersKilled.Load(), total.outcomes)
	t.Logf("stopped %d callers under the lock; read %d copies; repaired %d times; checked %d contexts, %d events and %d hooks",
		total.freezes.Load(), total.copies.Load(), total.repairs, total.contexts, total.events, total.hooks)
}
