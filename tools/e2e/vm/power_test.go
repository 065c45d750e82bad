package vm

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

var cuts = flag.Int("cuts", 5, "how many times to cut the power under load")

// TestPowerCuts cuts the power under guest/usr/local/bin/load. All rounds share a root, and each
// is audited against what was acknowledged in all of them.
func TestPowerCuts(t *testing.T) {
	tr := newTrial(t)
	s := tr.login()
	s.run("tasks queue set pair --slots 2; tasks config max_waiting_messages 1000; note begun")
	promised := newPromises()
	for n := 1; n <= *cuts && !t.Failed(); n++ {
		round := fmt.Sprint("r", n)
		cutUnderLoad(s, round, promised)

		s = tr.login()
		found := s.tasks()
		promised.checkPresent(tr, found)
		// That one invocation must be enough to drain the queue.
		tr.awaitNote("hook " + round + "-behind-2")

		// A client that got no answer asks again.
		s.run("submit " + promised.lastTried + " --queue pair")
		promised.admitted[promised.lastTried] = true
		s.run(awaitNoHelpers + "; tasks doctor >&2")
		promised.audit(tr, s.tasks(), tr.ledger())
	}
}

// cutUnderLoad cuts at a random moment, once every client has had two answers.
func cutUnderLoad(s *session, round string, promised *promises) {
	heard := map[string]int{}
	var cut *time.Timer
	s.runUntilCut("load "+round, func(line string) {
		kind, err := promised.hear(line)
		if err != nil {
			s.t.Error(err)
		}
		heard[kind]++
		busy := min(heard["trying"]-1, heard["batch"], heard["settled"], heard["stopped"], heard["sent"]) >= 2
		if cut == nil && (busy || err != nil) {
			cut = time.AfterFunc(rand.N(3*time.Second), guest.cutPower)
		}
	})
	s.t.Logf("%s: cut after %v", round, heard)
}

// TestOutputAfterACut cuts the power the moment that run --wait has returned.
func TestOutputAfterACut(t *testing.T) {
	tr := newTrial(t)
	s := tr.login()
	// On a slow host even echo can take a second, and then its log is synced too.
	for attempt := range 3 {
		long, short := fmt.Sprint("long", attempt), fmt.Sprint("short", attempt)
		s.runUntilCut(fmt.Sprintf(`
			tasks run --id %s -w -c 'seq 10000; sleep 1.1; seq 10001 20000' >/dev/null
			tasks run --id %s -w -- echo hi >/dev/null
			echo returned
			sleep 600`, long, short), func(string) { guest.cutPower() })

		s = tr.login()
		s.run("tasks output " + long + " 2>&1 | cmp - <(seq 20000) >&2")
		if got := s.run("tasks output " + short + " 2>stderr"); got != "hi" {
			t.Errorf("the output is %q, want hi", got)
		}
		if got := gjson.Get(s.run("tasks output --json "+short), "output").Str; got != "hi\n" {
			t.Errorf("the output in JSON is %q, want hi", got)
		}
		cause := s.run("cat stderr")
		if cause == "" {
			continue
		}
		t.Log(cause)
		if !strings.Contains(cause, "power") || strings.Contains(cause, "max-output") || strings.Contains(cause, "full") {
			t.Error("that is not why the log is missing")
		}
		return
	}
	t.Error("no cut took a log, or output never said so")
}
