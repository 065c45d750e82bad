package model

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/exec/proc"
	"tasks/tools/e2e/harness"
)

// audit ends a round: it lets every task finish, checks each, and empties the root.
func (m *model) audit() {
	m.drain()
	m.awaitHooks()
	began, listed := m.clock.Add(1), map[*job]bool{}
	for _, task := range m.list() {
		m.see(began, task)
		listed[m.find(task.Get("task_id").Str)] = true
	}
	casualties := int64(0)
	for _, j := range m.jobs {
		if !listed[j] {
			m.seeUnknown(began, j)
		}
		if slices.ContainsFunc(j.batch, func(other *job) bool { return listed[other] != listed[j] }) {
			m.fail(j, "its batch was admitted in part")
		}
		m.checkTrace(j)
		m.checkContexts(j)
		m.checkHook(j)
		if listed[j] {
			m.checkEvents(j)
		}
		if !j.answer.Exists() {
			continue
		}
		m.checkRetries(j)
		code := j.answer.Get("result.error.code").Str
		// One kill, a caller's too, can leave any number of tasks with a slot and no sandbox.
		stranded := !m.calm && j.from.Sandbox != "" && len(m.trace(j)["start"]) == 0
		if code == "worker_lost" && !stranded || code == "signaled" {
			casualties++
		}
		m.total.outcomes[strings.TrimSpace(j.answer.Get("status").Str+" "+code+" "+j.answer.Get("stop.origin").Str)]++
		if !m.explains(j) {
			m.fail(j, "nothing explains its outcome: %s", j.answer)
		}
	}
	if casualties > m.killed.Load() {
		m.t.Errorf("%d tasks were lost or killed, by %d kills", casualties, m.killed.Load())
	}
	m.world.Tasks(m.t, "doctor")
	m.world.Tasks(m.t, "prune", "--all-owners", "--older-than", "0")
	if environments, _ := os.ReadDir(filepath.Join(m.world.Root, "env")); len(m.list())+len(environments) > 0 {
		m.t.Errorf("prune left the tasks %v and the environments %v", m.list(), environments)
	}
}

func (m *model) list(filters ...string) []gjson.Result {
	return m.world.Tasks(m.t, append([]string{"ls", "--all-owners", "--all", "--json"}, filters...)...).Field("tasks").Array()
}

// drain ends the running tasks that would not end by themselves. The queues must do the rest.
func (m *model) drain() {
	var active []gjson.Result
	if !harness.Eventually(func() bool {
		m.revive()
		active = m.list("--active")
		m.adoptStranded(active)
		for _, task := range active {
			switch j := m.find(task.Get("task_id").Str); {
			case task.Get("status").Str != "running" || j.timed || task.Get("stop").Exists():
			case j.Listens:
				m.world.Try("msg", "--owner", j.owner, j.id, "--eof")
			case j.Lasts == forever:
				j.cancelAsked = true
				m.world.Try("cancel", "--owner", j.owner, j.id)
			}
		}
		return len(active) == 0
	}) {
		m.t.Fatalf("these tasks never finished: %v", active)
	}
}

// revive does for the lasting sandbox what any command does for the host: it replaces the
// launchers that were killed. In a calm round nothing may need that.
func (m *model) revive() {
	if m.calm || len(m.cast.sandboxed) == 0 {
		return
	}
	if ls := harness.Finish(m.cast.sandboxed[0].command(m.t.Context(), m.world, harness.Bin, "ls")); ls.Code != 0 {
		m.t.Errorf("ls in a sandbox: %+v", ls)
	}
}

// adoptStranded runs doctor --repair if a task from a fleeting sandbox says that it needs that.
func (m *model) adoptStranded(active []gjson.Result) {
	stranded := func(task gjson.Result) bool {
		return m.find(task.Get("task_id").Str).from.fleeting && strings.Contains(task.Get("waiting_for").Str, "doctor --repair")
	}
	if m.calm || !slices.ContainsFunc(active, stranded) {
		return
	}
	for _, task := range active {
		j := m.find(task.Get("task_id").Str)
		j.adopted = j.adopted || j.from.fleeting && task.Get("status").Str == "queued"
	}
	m.repair()
}

// adoptStrandedHooks runs doctor --repair if it says that a hook waits for a sandbox that has gone.
func (m *model) adoptStrandedHooks() {
	if m.calm || !strings.Contains(m.world.Try("doctor").Stdout, "sandbox which has gone") {
		return
	}
	m.repair()
}

// repair also moves each hook that is due out of a sandbox that has gone.
func (m *model) repair() {
	for _, j := range m.jobs {
		j.adopted = j.adopted || j.from.fleeting && j.hooked && len(m.trace(j)["hook"]) == 0
	}
	m.world.Tasks(m.t, "doctor", "--repair")
	m.total.repairs++
}

// awaitHooks returns when nothing runs any more.
func (m *model) awaitHooks() {
	quiet := func() bool { return len(m.world.Processes()) == 0 }
	m.revive()
	m.adoptStrandedHooks()
	if !harness.Eventually(quiet) {
		for _, p := range m.world.Processes() {
			id := proc.Getenv(proc.Environ(p.PID), "TASKS_ID")
			m.t.Errorf("every task has finished, and %q of task %q still runs", harness.CommandLine(p), id)
			if id != "" {
				j := m.find(id)
				m.fail(j, "it came from %v: %s", j.from.surroundings, m.world.Try("status", "--owner", j.owner, id, "--field", "result").Stdout)
			}
		}
		m.t.FailNow()
	}
}

// checkTrace holds what a task's workers saw against what was promised.
func (m *model) checkTrace(j *job) {
	trace := m.trace(j)
	starts, heard := trace["start"], trace["heard"]
	var acknowledged []string
	for _, seq := range slices.Sorted(maps.Keys(j.messages)) {
		acknowledged = append(acknowledged, j.messages[seq])
	}
	inOrder := slices.DeleteFunc(slices.Clone(heard), func(text string) bool { return !slices.Contains(acknowledged, text) })
	switch {
	case j.admissions > 1 || j.reports > 1:
		m.fail(j, "it was admitted %d times, and reported %d times", j.admissions, j.reports)
	case len(starts) > j.retries+1 || hasRepeats(starts):
		m.fail(j, "it ran too often")
	case j.stoppedIn.since != 0 && len(starts) > 0 && slices.Max(starts) > j.stoppedIn.value:
		m.fail(j, "it ran again after it was stopped in attempt %s", j.stoppedIn.value)
	case len(starts) > 0 && j.exists.since == 0 && !j.removalAsked:
		m.fail(j, "it ran with no record")
	case len(starts) > 0 && j.after != nil && j.after.answer.Exists() && j.after.answer.Get("status").Str != "completed":
		m.fail(j, "it ran though %s did not complete", j.after.id)
	case slices.ContainsFunc(trace["root"], func(root string) bool { return root != m.world.Root }):
		m.fail(j, "it ran from a copy of the root")
	case len(trace["shared"]) > 0:
		m.fail(j, "another process held what was its alone")
	case hasRepeats(heard) || !slices.Equal(inOrder, acknowledged[:min(len(inOrder), len(acknowledged))]),
		j.answer.Get("status").Str == "completed" && len(inOrder) < len(acknowledged):
		m.fail(j, "it was sent %v", acknowledged)
	}
}

func hasRepeats(list []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(list)))) < len(list)
}

// explains reports whether a task's outcome follows from what was done to it.
func (m *model) explains(j *job) bool {
	result, stop, trace := j.answer.Get("result"), j.answer.Get("stop"), m.trace(j)
	status, code := result.Get("status").Str, result.Get("error.code").Str
	switch origin := stop.Get("origin").Str; {
	case origin != result.Get("shutdown_origin").Str:
		return false
	case origin == "deadline":
		return j.timed && status == "failed" && code == "deadline_exceeded"
	case stop.Exists():
		return status == "cancelled" && code == "shutdown" && m.explainsStop(j, origin, stop.Get("requested_by").Str)
	}
	ranToItsEnd := len(trace["end"]) > 0 && result.Get("exit_code").Raw == decimal(j.Exit)
	switch status + " " + code {
	case "completed ":
		return ranToItsEnd && j.Exit == 0
	case "failed exit_status":
		return ranToItsEnd && j.Exit != 0
	case "failed signaled":
		return result.Get("signal").Str == "SIGKILL"
	case "failed worker_lost":
		return true // the audit counts these against the kills
	case "cancelled dependency_failed":
		return j.after != nil && j.after.answer.Get("status").Str != "completed"
	}
	return false
}

func (m *model) explainsStop(j *job, origin, by string) bool {
	switch origin + " " + by {
	case "targeted user":
		return j.cancelAsked
	case "session user":
		return slices.Contains(m.swept, j.owner)
	case "process system":
		return m.told.Load() > 0
	}
	for above := j.parent; above != nil; above = above.parent {
		if by == "task:"+above.id {
			return above.cancelAsked || !above.answer.Exists() || above.answer.Get("stop").Exists() || above.answer.Get("result.error.code").Str == "worker_lost" ||
				slices.Contains(m.swept, j.owner)
		}
	}
	return false
}
