package model

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// checkEvents holds a finished task's history against what its workers wrote down.
func (m *model) checkEvents(j *job) {
	var types, marks []string
	for line := range strings.Lines(m.world.Tasks(m.t, "events", "--owner", j.owner, "--json", j.id).Stdout) {
		event := gjson.Parse(line)
		types = append(types, event.Get("type").Str)
		if int(event.Get("seq").Int()) != len(types) {
			m.fail(j, "event %d is %s", len(types), line)
		}
		if event.Get("type").Str == markEvent {
			marks = append(marks, event.Get("payload.mark").Str)
		}
	}
	trace := m.trace(j)
	isMissing := func(mark string) bool { return !slices.Contains(marks, mark) }
	// What was only printed goes with a supervisor that is killed before it has read it.
	mayLose := j.Reports == byEnvelope && j.mayHaveBeenLost() && !m.calm
	switch {
	case slices.Index(types, "task.queued") != 0 || slices.Index(types, "task.settled") != len(types)-1:
		m.fail(j, "its history does not run from task.queued to one task.settled")
	case len(trace["start"]) > 0 && !slices.Contains(types, "task.started"):
		m.fail(j, "its start is not in its history")
	case j.answer.Get("stop").Exists() && len(trace["start"]) > 0 && !slices.Contains(types, "task.stop_requested"):
		m.fail(j, "its stop is not in its history")
	case !slices.IsSorted(marks) || hasRepeats(marks):
		m.fail(j, "its events are out of order: %v", marks)
	case !mayLose && slices.ContainsFunc(trace["reported"], isMissing), j.answer.Get("result.dropped_events").Int() > 0:
		m.fail(j, "events were dropped: it has only %v", marks)
	}
	m.total.events += len(marks)
}

// mayHaveBeenLost allows for a stop, which decides the outcome of a lost task too.
func (j *job) mayHaveBeenLost() bool {
	return j.answer.Get("result.error.code").Str == "worker_lost" || j.answer.Get("stop").Exists()
}

// checkRetries expects a task that failed by itself to have had all its attempts.
func (m *model) checkRetries(j *job) {
	code := j.answer.Get("result.error.code").Str
	if code != "exit_status" && code != "signaled" {
		return
	}
	if attempts := int(j.answer.Get("attempt").Int()); attempts != j.retries+1 {
		m.fail(j, "it failed after %d of %d attempts", attempts, j.retries+1)
	}
	// A worker can be killed before it has written a word.
	if starts := m.trace(j)["start"]; !slices.IsSorted(starts) || len(starts)+int(m.killed.Load()) < j.retries+1 {
		m.fail(j, "an attempt is missing or out of order")
	}
}

// checkHook expects one run of a finished task's hook. A kill can take it as it starts.
func (m *model) checkHook(j *job) {
	runs := len(m.trace(j)["hook"])
	isDue := j.hooked && j.exists.since != 0
	if runs > 1 || runs == 0 && isDue && m.killed.Load()+m.callersKilled.Load() == 0 {
		m.fail(j, "its hook ran %d times", runs)
	}
	m.total.hooks += runs
}
