package task_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

const second = units.Duration(time.Second)

// at is the moment n seconds after the test's tasks were made.
func at(n int) task.Moment {
	return task.Moment{Time: time.Date(2030, 1, 1, 0, 0, n, 0, time.UTC), Uptime: task.Uptime(0).Add(units.Duration(1000+n) * second)}
}

// must is for the transitions that only set a test up.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func settle(r *task.Record, end task.Ending) *task.Result {
	result, err := r.Settle(end, at(9).Time)
	must(err)
	return result
}

func queuedRecord() *task.Record {
	spec := task.Spec{Command: task.ShellCommand("true"), Weight: 1, Timeout: 60 * second, Grace: 10 * second, Retries: 1}
	return task.NewRecord("owner", "id", spec, at(0).Time)
}

func runningRecord() *task.Record {
	r := queuedRecord()
	must(r.Start(task.Run{Token: "token"}, at(5)))
	return r
}

func stopBy(origin task.Origin) task.Stop { return task.NewStop(origin, task.ByUser, at(6).Time) }

func exited(code int) task.Ending { return task.Ending{Exit: task.Exited(code)} }

func reported(code int, status task.TurnStatus, failure task.Code) task.Ending {
	return task.Ending{Exit: task.Exited(code), Report: task.Report{Status: status, Error: task.Failure{Code: failure}}}
}

func TestOutcomeAndWaitCode(t *testing.T) {
	killed := task.Ending{Exit: task.Exit{Signal: 9, SignalName: "SIGKILL"}}
	lost := task.Endedf(task.CodeWorkerLost, "gone")
	for _, c := range []struct {
		name   string
		origin task.Origin
		end    task.Ending
		status task.Status
		code   task.Code
		wait   int
	}{
		{"exit 0", "", exited(0), "completed", "", 0},
		{"exit 7", "", exited(7), "failed", "exit_status", 7},
		{"a signal", "", killed, "failed", "signaled", 137},
		{"not found", "", task.StartFailed(127, errors.New("no")), "failed", "start_failed", 127},
		{"not executable", "", task.StartFailed(126, errors.New("no")), "failed", "start_failed", 126},
		{"lost", "", lost, "failed", "worker_lost", 125},
		{"no evidence", "", task.Ending{}, "failed", "worker_lost", 125},
		{"queued too long", "", task.Endedf(task.CodeQueueTimeout, "late"), "failed", "queue_timeout", 125},
		{"a failed dependency", "", task.Endedf(task.CodeDependencyFailed, "no"), "cancelled", "dependency_failed", 125},

		{"cancel", "targeted", killed, "cancelled", "shutdown", 130},
		{"cancel, then exit 0", "targeted", exited(0), "cancelled", "shutdown", 130},
		{"cancel, then lost", "targeted", lost, "cancelled", "shutdown", 130},
		{"cancel, then a report", "targeted", reported(1, task.TurnFailed, "quota"), "cancelled", "shutdown", 130},
		{"session", "session", exited(3), "cancelled", "shutdown", 130},
		{"process", "process", killed, "cancelled", "shutdown", 130},
		{"deadline", "deadline", killed, "failed", "deadline_exceeded", 124},
		{"deadline, then success", "deadline", reported(0, task.TurnSucceeded, ""), "failed", "deadline_exceeded", 124},
		{"deadline, then a worker's cancel", "deadline", reported(0, task.TurnCanceled, ""), "failed", "deadline_exceeded", 124},

		{"a claim of success, and exit 2", "", reported(2, task.TurnSucceeded, ""), "failed", "exit_status", 2},
		{"a worker's error, and exit 0", "", reported(0, task.TurnFailed, "quota"), "failed", "quota", 125},
		{"a worker's error, and exit 2", "", reported(2, task.TurnFailed, "quota"), "failed", "quota", 2},
		{"a worker's nameless error", "", reported(0, task.TurnFailed, ""), "failed", "turn_failed", 125},
		{"a worker's forged deadline", "", reported(0, task.TurnFailed, task.CodeDeadline), "failed", "turn_failed", 125},
		{"a worker's cancel", "", reported(2, task.TurnCanceled, ""), "cancelled", "worker_cancelled", 130},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := runningRecord()
			if c.origin != "" {
				r.RequestStop(stopBy(c.origin), 0)
			}
			result := settle(r, c.end)
			var failure task.Failure
			if result.Error != nil {
				failure = *result.Error
			}
			if result.Status != c.status || failure.Code != c.code || result.ShutdownOrigin != c.origin || result.WaitCode() != c.wait {
				t.Errorf("got %s, code %q, origin %q, exit code %d", result.Status, failure.Code, result.ShutdownOrigin, result.WaitCode())
			}
			if c.origin != "" && failure.Message != c.origin.Message() {
				t.Errorf("the message %q is not the origin's", failure.Message)
			}
			if r.Status != c.status || r.Status.Active() || !r.FinishedAt.Equal(at(9).Time) {
				t.Errorf("the record is %s since %s", r.Status, r.FinishedAt)
			}
		})
	}
}

func TestFailureMessageIsBounded(t *testing.T) {
	message := settle(runningRecord(), task.Endedf(task.CodeStartFailed, "%s", strings.Repeat("é", 501))).Error.Message
	if n := utf8.RuneCountInString(message); n != 500 || !utf8.ValidString(message) {
		t.Errorf("%d characters: %q", n, message)
	}
}

func TestFirstStopStands(t *testing.T) {
	type request struct {
		origin task.Origin
		killAt task.Uptime
	}
	for _, c := range []struct {
		name          string
		first, second request
		killAt        task.Uptime
		retry         bool
	}{
		{"a shorter grace hastens", request{"targeted", 20}, request{"session", 10}, 10, false},
		{"a longer grace does not delay", request{"session", 20}, request{"targeted", 30}, 20, false},
		{"no grace changes nothing", request{"process", 20}, request{"targeted", 0}, 20, false},
		{"a deadline after a cancel", request{"targeted", 20}, request{"deadline", 30}, 20, false},
		{"a cancel after a deadline rules out a retry", request{"deadline", 20}, request{"targeted", 0}, 20, false},
		{"a deadline alone does not", request{"deadline", 20}, request{"deadline", 0}, 20, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, first := runningRecord(), stopBy(c.first.origin)
			if !r.RequestStop(first, c.first.killAt) || r.RequestStop(task.NewStop(c.second.origin, task.ByMCP, at(7).Time), c.second.killAt) {
				t.Error("the first request, and only that, must be told that it is")
			}
			if r.Status != task.Running || r.Stop.Cause != first.Cause || r.Overdue() != c.killAt || r.MayRetry(exited(1)) != c.retry {
				t.Errorf("got %s, %+v, KILL at %d, retry %v", r.Status, r.Stop, r.Overdue(), r.MayRetry(exited(1)))
			}
		})
	}
}

func TestStopPassesDownTheTree(t *testing.T) {
	for origin, want := range map[task.Origin]task.Origin{"targeted": "targeted", "session": "session", "process": "process", "deadline": "targeted"} {
		if got := stopBy(origin).ForDescendants("parent"); got.Origin != want || got.RequestedBy != "task:parent" || !got.Final {
			t.Errorf("%s is passed down as %+v", origin, got)
		}
	}
}

func TestNoOtherOriginIsBelieved(t *testing.T) {
	for origin, known := range map[task.Origin]bool{"targeted": true, "session": true, "process": true, "deadline": true, "": false, "operator": false} {
		r := runningRecord()
		r.Seq = 1
		r.RequestStop(stopBy(origin), 0)
		if err := r.Check(); (err == nil) != known {
			t.Errorf("a record with origin %q: %v", origin, err)
		}
	}
}

func TestTransitions(t *testing.T) {
	r := queuedRecord()
	for _, step := range []struct {
		name     string
		take     func() error
		status   task.Status
		attempt  int
		deadline int // 0 for none
	}{
		{"admitted", nil, "queued", 0, 0},
		{"started", func() error { return r.Start(task.Run{}, at(5)) }, "running", 1, 65},
		{"put back", r.Requeue, "queued", 0, 0},
		{"started again", func() error { return r.Start(task.Run{}, at(20)) }, "running", 1, 80},
		{"past its deadline", nil, "running", 1, 80},
		{"between attempts", r.EndAttempt, "running", 1, 0},
		{"retried", func() error { return r.NextAttempt(0, at(100)) }, "running", 2, 160},
		{"settled", func() error { _, err := r.Settle(exited(0), at(101).Time); return err }, "completed", 2, 160},
	} {
		if step.name == "past its deadline" {
			r.RequestStop(stopBy("deadline"), at(90).Uptime)
		}
		if step.take != nil {
			if err := step.take(); err != nil {
				t.Fatalf("%s: %v", step.name, err)
			}
			// The second try must be refused, and the checks below show that it changed nothing.
			if err := step.take(); !errors.Is(err, task.ErrTransition) {
				t.Fatalf("%s twice: %v", step.name, err)
			}
		}
		var deadline, overdue task.Moment
		if step.deadline != 0 {
			deadline, overdue = at(step.deadline), at(step.deadline+10)
		}
		if r.Status != step.status || r.Attempt != step.attempt || !r.DeadlineAt.Equal(deadline.Time) {
			t.Fatalf("%s: got %s, attempt %d, deadline %s", step.name, r.Status, r.Attempt, r.DeadlineAt)
		}
		if r.Status == task.Running && r.Overdue() != overdue.Uptime {
			t.Errorf("%s: overdue at %d, want %d", step.name, r.Overdue(), overdue.Uptime)
		}
		if r.Status == task.Queued && !reflect.DeepEqual(r, queuedRecord()) {
			t.Errorf("%s: a trace of the run is left in %+v", step.name, r)
		}
	}
}

func TestMayRetry(t *testing.T) {
	for _, c := range []struct {
		name    string
		attempt int
		end     task.Ending
		want    bool
	}{
		{"a failure", 1, exited(1), true},
		{"a worker's error", 1, reported(0, task.TurnFailed, ""), true},
		{"the last attempt", 2, exited(1), false},
		{"success", 1, exited(0), false},
		{"a worker's cancel", 1, reported(1, task.TurnCanceled, ""), false},
		{"a loss", 1, task.Endedf(task.CodeWorkerLost, "gone"), false},
	} {
		r := runningRecord()
		if r.Attempt = c.attempt; r.MayRetry(c.end) != c.want {
			t.Errorf("%s: want %v", c.name, c.want)
		}
	}
}

func TestAFinalStatusNeverChanges(t *testing.T) {
	r := runningRecord()
	settle(r, exited(0))
	_, settleErr := r.Settle(exited(1), at(20).Time)
	for name, err := range map[string]error{
		"start": r.Start(task.Run{}, at(20)), "requeue": r.Requeue(), "settle": settleErr,
		"end an attempt": r.EndAttempt(), "begin an attempt": r.NextAttempt(0, at(20)),
	} {
		if !errors.Is(err, task.ErrTransition) || r.Status != task.Completed {
			t.Errorf("%s: %v, and the task is %s", name, err, r.Status)
		}
	}
}
