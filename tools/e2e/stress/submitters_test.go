package stress

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/tools/e2e/harness"
)

var rounds = flag.Int("rounds", 2, "how many tasks each submitter submits")

const (
	submitters = 50
	ownerLimit = 3
)

func queueSlots() map[string]int { return map[string]int{"default": 2, "wide": 4, "single": 1} }

// job is a task, and what it may not share.
type job struct {
	id, owner, queue string
	weight           int
	leases           []string
}

func randomJob(id string, random *rand.Rand) job {
	j := job{id: id, owner: fmt.Sprint("owner", random.IntN(3)), queue: []string{"default", "wide", "wide", "single"}[random.IntN(4)]}
	j.weight = 1 + random.IntN(min(queueSlots()[j.queue], 3))
	for _, lease := range []string{"db", "tape"} {
		if random.IntN(4) == 0 {
			j.leases = append(j.leases, lease)
		}
	}
	return j
}

// script testifies from the process itself. As it starts it adds its id, its pid and its
// slots to one file, and then the pids in that file that are still alive: a killed process
// cannot say when it ended, but those that come after it can.
const script = `echo "start $TASKS_ID $$ $SLOTS" >>testimony
while read -r word id pid _; do
	[ "$word" = start ] && read -r _ _ state _ </proc/$pid/stat && [ $state != Z ] && [ $state != X ] &&
		grep -qzx "TASKS_ID=$id" /proc/$pid/environ && alive="$alive $id"
done <testimony 2>/dev/null
echo "beside $TASKS_ID$alive" >>testimony
sleep 0.02`

func (j job) args() []string {
	args := []string{"run", "--id", j.id, "--owner", j.owner, "--queue", j.queue, "--weight", strconv.Itoa(j.weight), "-c", script}
	for _, lease := range j.leases {
		args = append(args, "--lease", lease)
	}
	return args
}

func TestFiftySubmittersWhileSupervisorsAreKilled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it finds supervisors in /proc")
	}
	w := harness.NewWorld(t)
	w.Tasks(t, "config", "owner_limit", strconv.Itoa(ownerLimit))
	for name, slots := range queueSlots() {
		w.Tasks(t, "queue", "set", name, "--slots", strconv.Itoa(slots), "--slot-env", "SLOTS=0,1,2,3")
	}
	jobs, random := map[string]job{}, rand.New(rand.NewPCG(1, 1))
	var submitting sync.WaitGroup
	for submitter := range submitters {
		var own []job
		for round := range *rounds {
			j := randomJob(fmt.Sprintf("job-%d-%d", submitter, round), random)
			jobs[j.id], own = j, append(own, j)
		}
		submitting.Go(func() {
			for _, j := range append(own, own[0]) { // one is submitted twice
				if outcome := w.Try(j.args()...); outcome.Code != 0 {
					t.Errorf("%s: exit code %d: %s", j.id, outcome.Code, outcome.Stderr)
				}
			}
		})
	}
	kills := killSupervisors(t, w, len(jobs)/5, random)
	submitting.Wait()

	// One command notices the last losses. From there the queues must drain by themselves.
	w.Tasks(t, "ls")
	for len(w.Processes()) > 0 {
		heard := len(testimony(w))
		if !harness.Eventually(func() bool { return len(testimony(w)) > heard || len(w.Processes()) == 0 }) {
			t.Fatal("the tasks have come to a standstill")
		}
	}
	atRest := testimony(w)
	tasks := w.Tasks(t, "ls", "--all", "--all-owners", "--json").Field("tasks").Array()
	if len(tasks) != len(jobs) {
		t.Errorf("%d jobs made %d tasks", len(jobs), len(tasks))
	}
	slots, lost := checkTestimony(t, jobs, atRest), 0
	for _, task := range tasks {
		id, status := task.Get("task_id").Str, task.Get("status").Str
		if task.Get("result.error.code").Str == "worker_lost" {
			lost++
		} else if status != "completed" || slots[id] == nil {
			t.Errorf("%s is %s, and ran in the slots %v: %s", id, status, slots[id], task.Get("[waiting_for,result.error]"))
		}
	}
	t.Logf("%d tasks, %d supervisors killed, %d tasks lost", len(tasks), kills, lost)
	if lost == 0 || lost > kills {
		t.Errorf("%d kills lost %d tasks", kills, lost)
	}
}

func testimony(w *harness.World) string {
	text, _ := os.ReadFile(filepath.Join(w.Dir, "testimony"))
	return string(text)
}

// killSupervisors kills one at random each time that a few more tasks have started, so that
// the share of losses does not depend on the machine's speed. The dead are dead on return.
func killSupervisors(t *testing.T, w *harness.World, want int, random *rand.Rand) (kills int) {
	for ; kills < want; kills++ {
		due := 3*kills + 1
		killed := harness.Eventually(func() bool {
			if strings.Count(testimony(w), "start ") < due {
				w.Try("ls") // every supervisor may be dead, with nobody left to notice
				return false
			}
			time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
			processes := w.Processes()
			for _, i := range random.Perm(len(processes)) {
				args := harness.CommandLine(processes[i])
				// Until its exec, a command has its supervisor's arguments, but leads no session.
				session, _ := unix.Getsid(processes[i].PID)
				if session == processes[i].PID && strings.Contains(args, "\x00__supervise\x00") && proc.Signal(processes[i], syscall.SIGKILL) == nil {
					return harness.Eventually(func() bool { return !proc.Alive(processes[i]) })
				}
			}
			return w.Try("queue", "ls", "--json").Field("queues.#(queued>0)").Raw == ""
		})
		if !killed {
			t.Errorf("task number %d never started", due)
			break
		}
	}
	return kills
}

// checkTestimony holds each set of tasks that were alive together against every bound, and
// returns the slots of those that started.
func checkTestimony(t *testing.T, jobs map[string]job, text string) (slots map[string][]string) {
	slots = map[string][]string{}
	var order []string
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		id := words[1]
		if words[0] == "start" {
			if slots[id] != nil {
				t.Errorf("%s ran twice", id)
			}
			slots[id] = strings.Split(words[3], ",")
			order = append(order, id)
			if len(slots[id]) != jobs[id].weight {
				t.Errorf("%s has a weight of %d, and the slots %v", id, jobs[id].weight, slots[id])
			}
			continue
		}
		// Those that started before it, and were alive after that, were all alive as it started.
		earlier := order[:slices.Index(order, id)+1]
		together := slices.DeleteFunc(words[2:], func(other string) bool { return !slices.Contains(earlier, other) })
		if !slices.Contains(together, id) {
			t.Errorf("%s did not see itself alive", id)
		}
		if exceeded := boundExceeded(jobs, slots, together); exceeded != "" {
			t.Errorf("%v were alive together, past the bound on %s", together, exceeded)
		}
	}
	return slots
}

func boundExceeded(jobs map[string]job, slots map[string][]string, ids []string) (exceeded string) {
	use := map[string]int{}
	take := func(what string, bound int) {
		use[what]++
		if use[what] > bound {
			exceeded = what
		}
	}
	for _, id := range ids {
		j := jobs[id]
		take(j.owner, ownerLimit)
		for _, slot := range slots[id] {
			take("queue "+j.queue, queueSlots()[j.queue])
			take("slot "+slot+" of "+j.queue, 1)
		}
		for _, lease := range j.leases {
			take("lease "+lease, 1)
		}
	}
	return exceeded
}
