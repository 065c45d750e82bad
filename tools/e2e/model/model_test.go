package model

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"tasks/tools/e2e/harness"
)

func queueSlots() map[string]int { return map[string]int{"default": 4, "one": 1, "two": 2} }

func owners() []string { return []string{"ann", "Ann"} }

func decimal(n int) string { return strconv.Itoa(n) }

// must is for what fails only if the test itself is broken.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// model is all that is known in one round.
type model struct {
	t     *testing.T
	world *harness.World
	cast  cast
	total *tally
	round uint64
	calm  bool

	clock         atomic.Int64 // orders the starts and ends of commands
	killed, told  atomic.Int64 // background processes that were sent KILL, and TERM
	callersKilled atomic.Int64

	mu          sync.Mutex
	jobs        []*job
	swept       []string // the owners that have run cancel --all
	longFreezes freezes
}

// job is a task as it was asked for, and what has been learnt of it since.
type job struct {
	behaviour
	id, owner, queue string
	from             *submitter
	hooked           bool
	parent, after    *job
	batch            []*job
	retries          int
	restart          string // its policy, if it is a service
	delayed, timed   bool
	removable        bool // its id is never used again, so it may be removed

	admissions, reports int
	cancelAsked         bool
	adopted             bool // its sandbox may have gone when doctor --repair ran
	removalAsked        bool
	messages            map[int]string // the acknowledged ones, by seq
	answer              gjson.Result   // its final state

	exists, stopped, finished, removed fact
	stoppedIn                          fact // the attempt that it was in
	attemptEnded                       [maxAttempts + 1]fact
}

// fact is something that stays true once it is, with the time by which it was known.
type fact struct {
	since int64
	value string
}

// knownAt reports whether a command that began then must reflect the fact.
func (f fact) knownAt(began int64) bool { return f.since != 0 && f.since < began }

func (m *model) learn(j *job, f *fact, value string) {
	if f.since == 0 {
		f.since = m.clock.Add(1)
	}
	if f.value == "" {
		f.value = value
	} else if value != "" && value != f.value {
		m.fail(j, "it was %s, and is now %s", f.value, value)
	}
}

func (m *model) fail(j *job, format string, args ...any) {
	m.t.Helper()
	events, _ := filepath.Glob(filepath.Join(m.world.Root, "tasks", "*", "*", j.id, "events.jsonl"))
	var history []byte
	if len(events) > 0 {
		history, _ = os.ReadFile(events[0])
	}
	m.t.Errorf("task %s: "+format+"\n%+v\ntrace: %v\n%s", slices.Concat([]any{j.id}, args, []any{j.behaviour, m.trace(j), history})...)
}

func (m *model) find(id string) *job {
	return m.jobs[slices.IndexFunc(m.jobs, func(j *job) bool { return j.id == id })]
}

// see takes in a task's JSON, from a command that began at the given time.
func (m *model) see(began int64, task gjson.Result) {
	j, final := m.find(task.Get("task_id").Str), task.Get("result").Exists()
	switch status := task.Get("status").Str; {
	case task.Get("owner").Str != j.owner || j.removed.knownAt(began):
		m.fail(j, "it should be unknown: %s", task)
	case final == (status == "queued" || status == "running") || final && task.Get("result.status").Str != status:
		m.fail(j, "its status and its result disagree: %s", task)
	case j.finished.knownAt(began) && !final:
		m.fail(j, "it had finished with %s, and is %s", j.finished.value, task)
	case j.stopped.knownAt(began) && !task.Get("stop").Exists():
		m.fail(j, "its stop was lost: %s", task)
	case final && m.hasProcesses(j):
		m.fail(j, "it is %s, but a process of it lives", status)
	}
	m.seeAttempt(began, j, task)
	m.learn(j, &j.exists, task.Get("created_at").Raw)
	if stop := task.Get("stop"); stop.Exists() {
		m.learn(j, &j.stopped, stop.Raw)
	}
	if final {
		m.learn(j, &j.finished, task.Get("result").Raw)
		j.answer = task
	}
}

const maxAttempts = 3

// seeAttempt holds that no attempt follows a stop, and that none is ready once it has ended.
func (m *model) seeAttempt(began int64, j *job, task gjson.Result) {
	attempt := task.Get("attempt").Int()
	over := task.Get("status").Str != "running" || task.Get("stop").Exists() || task.Get("last_attempt.attempt").Int() == attempt
	if task.Get("ready").Bool() && (over || j.attemptEnded[attempt].knownAt(began)) {
		m.fail(j, "an attempt that has ended is ready: %s", task)
	}
	for ended := range task.Get("last_attempt.attempt").Int() {
		m.learn(j, &j.attemptEnded[ended+1], "")
	}
	if task.Get("stop").Exists() && j.restart != "" {
		m.learn(j, &j.stoppedIn, task.Get("attempt").Raw)
	}
}

// seeUnknown takes in an answer that a task does not exist.
func (m *model) seeUnknown(began int64, j *job) {
	if j.exists.knownAt(began) && !j.removalAsked {
		m.fail(j, "it was acknowledged, and is now unknown")
	}
}

// waitCode is what wait must exit with.
func waitCode(result gjson.Result) int {
	switch code := int(result.Get("exit_code").Int()); {
	case result.Get("shutdown_origin").Str == "deadline":
		return 124
	case result.Get("shutdown_origin").Exists():
		return 130
	case result.Get("signal").Str == "SIGKILL":
		return 128 + 9
	case code != 0:
		return code
	case result.Get("status").Str != "completed":
		return 125
	}
	return 0
}
