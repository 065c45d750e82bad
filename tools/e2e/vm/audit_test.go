package vm

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// promises is what the guest's clients were told before the cuts, by task id.
type promises struct {
	admitted  map[string]bool
	stopped   map[string]bool
	results   map[string]string // as JSON
	messages  map[string]int64  // sent, and never read
	lastTried string            // the submitter's newest id, whether or not it was answered
}

func newPromises() *promises {
	return &promises{
		admitted: map[string]bool{},
		stopped:  map[string]bool{},
		results:  map[string]string{},
		messages: map[string]int64{},
	}
}

func batchMembers(batch string) []string { return []string{batch + ".a", batch + ".b", batch + ".c"} }

// hear takes a line from the load.
func (p *promises) hear(line string) (kind string, err error) {
	kind, rest, _ := strings.Cut(line, " ")
	id, detail, _ := strings.Cut(rest, " ")
	switch kind {
	case "trying":
		p.lastTried = id
	case "admitted":
		p.admitted[id] = true
	case "batch":
		for _, member := range batchMembers(id) {
			p.admitted[member] = true
		}
	case "settled":
		p.admitted[id] = true
		p.results[id] = detail
	case "stopped":
		p.stopped[id] = true
	case "sent":
		p.messages[id]++
	default:
		return kind, fmt.Errorf("the load said %q", line)
	}
	return kind, nil
}

// checkPresent holds from the first invocation after a boot: no task is lost, and no batch is in part.
func (p *promises) checkPresent(t trial, tasks map[string]gjson.Result) {
	for id := range p.admitted {
		if !tasks[id].Exists() {
			t.Errorf("%s was acknowledged, and is lost", id)
		}
	}
	for id := range tasks {
		batch, _, inBatch := strings.Cut(id, ".")
		if !inBatch {
			continue
		}
		for _, member := range batchMembers(batch) {
			if !tasks[member].Exists() {
				t.Errorf("%s was admitted without %s", id, member)
			}
		}
	}
}

// audit holds once the queues have drained. The results that it sees become promises too.
func (p *promises) audit(t trial, tasks map[string]gjson.Result, ledger map[string]int) {
	p.checkPresent(t, tasks)
	for line, count := range ledger {
		if count > 1 {
			t.Errorf("the ledger has %q %d times", line, count)
		}
		if id, ran := strings.CutPrefix(line, "ran "); ran && !tasks[id].Exists() {
			t.Errorf("%s ran, and has no record", id)
		}
	}
	endings := map[string]int{}
	for id, task := range tasks {
		endings[ending(task)]++
		p.checkEnding(t, id, task)
		p.checkMessages(t, id, task)
		checkEffects(t, id, task, ledger)

		result := task.Get("result").Raw
		if earlier, told := p.results[id]; told && result != earlier {
			t.Errorf("the result of %s changed\nfrom %s\nto   %s", id, earlier, result)
		}
		p.admitted[id] = true
		p.results[id] = result
	}
	t.Logf("%d tasks so far: %v", len(tasks), endings)
}

func (p *promises) checkEnding(t trial, id string, task gjson.Result) {
	got := ending(task)
	var possible bool
	switch {
	case p.stopped[id]:
		possible = got == targeted
	case strings.Contains(id, "-stopped-"):
		possible = got == targeted || got == lost || got == completed // the cut came before the answer
	case strings.HasSuffix(id, "-blocker"):
		possible = got == lost
	case strings.Contains(id, "-behind-"):
		possible = got == completed
	default:
		possible = got == completed || got == lost
	}
	if !possible {
		t.Errorf("%s cannot have ended as %q: %s", id, got, task.Raw)
	}
}

// checkMessages allows for one more message, which was stored but not yet acknowledged.
func (p *promises) checkMessages(t trial, id string, task gjson.Result) {
	sent := p.messages[id]
	kept := task.Get("result.undelivered_messages").Int()
	if kept < sent || kept > sent+1 {
		t.Errorf("%s was sent %d messages that it never read, and counts %d", id, sent, kept)
	}
}

// checkEffects compares a task with the ledger. A cut may take a hook that was already claimed, so
// only those of the tasks that were queued throughout must have run.
func checkEffects(t trial, id string, task gjson.Result, ledger map[string]int) {
	ran := ledger["ran "+id] > 0
	if ending(task) == completed && !ran {
		t.Errorf("%s completed, and never ran", id)
	}
	if ran && !task.Get("started_at").Exists() {
		t.Errorf("%s ran, and its record says that it never started", id)
	}
	if strings.Contains(id, "-behind-") && ledger["hook "+id] == 0 {
		t.Errorf("the hook of %s never ran", id)
	}
}
