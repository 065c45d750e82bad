package task

import (
	"strings"
	"testing"
	"time"

	"tasks/taskfs/textutil"
)

// TestOutcome ranks the evidence of a run: a stop, what the worker said, and how it exited.
func TestOutcome(t *testing.T) {
	const (
		succeeded = `{"status":"succeeded"}`
		failed    = `{"status":"failed"}`
		canceled  = `{"status":"canceled"}`
		ownError  = `{"status":"failed","error":{"code":"no_tests","message":"none found"}}`
		overflow  = `{"status":"failed","summary":"PROVIDER","error":{"code":"context_limit","message":"PROVIDER"}}`
	)
	killed := Exit{Signal: 9, SignalName: "SIGKILL"}
	for _, c := range []struct {
		name    string
		stop    Origin
		said    string // the payload of its turn.result
		exit    Exit
		finding Code // the tool's own
		status  Status
		code    Code
		wait    int
	}{
		{name: "a silent success", exit: Exited(0), status: Completed},
		{name: "a success", said: succeeded, exit: Exited(0), status: Completed},
		{name: "a silent failure", exit: Exited(3), status: Failed, code: CodeExitStatus, wait: 3},

		{name: "an exit code outranks a claim of success", said: succeeded, exit: Exited(3), status: Failed, code: CodeExitStatus, wait: 3},
		{name: "so does a signal", said: succeeded, exit: killed, status: Failed, code: CodeSignaled, wait: 137},
		{name: "so does a loss", said: succeeded, finding: CodeWorkerLost, status: Failed, code: CodeWorkerLost, wait: 125},

		{name: "its own error outranks exit 0", said: ownError, exit: Exited(0), status: Failed, code: "no_tests", wait: 125},
		{name: "and any other exit code", said: ownError, exit: Exited(3), status: Failed, code: "no_tests", wait: 3},
		{name: "an error with no code", said: failed, exit: Exited(0), status: Failed, code: CodeTurnFailed, wait: 125},
		{name: "an error as a string", said: `{"status":"failed","error":"no"}`, exit: Exited(0), status: Failed, code: CodeTurnFailed, wait: 125},
		{name: "an overflow", said: overflow, exit: Exited(1), status: Failed, code: CodeContextLimit, wait: 1},
		{name: "it cancels itself", said: canceled, exit: Exited(1), status: Cancelled, code: CodeWorkerCancelled, wait: 130},
		{name: "another status is ignored", said: `{"status":"done","error":{"code":"x"}}`, exit: Exited(0), status: Completed},

		{name: "a stop outranks a success", stop: OriginTargeted, said: succeeded, exit: Exited(0), status: Cancelled, code: CodeShutdown, wait: 130},
		{name: "and its own error", stop: OriginSession, said: ownError, exit: Exited(3), status: Cancelled, code: CodeShutdown, wait: 130},
		{name: "and an overflow", stop: OriginProcess, said: overflow, exit: Exited(1), status: Cancelled, code: CodeShutdown, wait: 130},
		{name: "and a loss", stop: OriginTargeted, finding: CodeWorkerLost, status: Cancelled, code: CodeShutdown, wait: 130},
		{name: "a deadline outranks an overflow", stop: OriginDeadline, said: overflow, exit: killed, status: Failed, code: CodeDeadline, wait: 124},
		{name: "and its own cancelling", stop: OriginDeadline, said: canceled, exit: Exited(0), status: Failed, code: CodeDeadline, wait: 124},

		{
			name: "it cannot claim an origin", said: `{"status":"canceled","shutdown_origin":"deadline","origin":"session"}`,
			exit: Exited(0), status: Cancelled, code: CodeWorkerCancelled, wait: 130,
		},
		{
			name: "nor invent one", said: `{"status":"failed","shutdown_origin":"aliens","error":{"code":"shutdown"}}`,
			exit: Exited(0), status: Failed, code: CodeTurnFailed, wait: 125,
		},
		{
			name: "nor use the tool's codes", said: `{"status":"failed","error":{"code":"worker_lost"}}`,
			exit: Exited(0), status: Failed, code: CodeTurnFailed, wait: 125,
		},
		{name: "nor speak for another task", said: `{"status":"succeeded","task_id":"other"}`, exit: Exited(0), status: Completed},
	} {
		t.Run(c.name, func(t *testing.T) {
			record, end := &Record{ID: "mine", Status: Running}, Ending{Exit: c.exit, Failure: Failure{Code: c.finding}}
			if c.stop != "" {
				record.RequestStop(NewStop(c.stop, ByUser, time.Time{}), 0)
			}
			var update WorkerUpdate
			update.Add(Event{Type: EventResult, Payload: []byte(c.said)})
			if update.Report != nil {
				end.Report = *update.Report
			}
			result, err := record.Settle(end, time.Time{})
			if err != nil {
				t.Fatal(err)
			}

			var failure Failure
			if result.Error != nil {
				failure = *result.Error
			}
			if result.Status != c.status || record.Status != c.status || failure.Code != c.code || result.WaitCode() != c.wait {
				t.Errorf("%s (%s), and wait exits %d; want %s (%s), and %d", result.Status, failure.Code, result.WaitCode(), c.status, c.code, c.wait)
			}
			if result.ID != "mine" || result.ShutdownOrigin != c.stop {
				t.Errorf("it is the result of %q, with the origin %q", result.ID, result.ShutdownOrigin)
			}
			if c.stop != "" && failure.Message != c.stop.Message() {
				t.Errorf("the message is %q, and not its origin's", failure.Message)
			}
			if strings.Contains(failure.Message+result.Summary, "PROVIDER") {
				t.Errorf("the provider's text got through: %+v", result)
			}
		})
	}
}

func TestUnknownOriginIsNotRead(t *testing.T) {
	spec := NewSpec()
	spec.Command = []textutil.Bytes{"true"}
	record := &Record{Version: Version, ID: "mine", Owner: "me", Seq: 1, Status: Cancelled, Spec: spec}
	for origin, known := range map[Origin]bool{OriginTargeted: true, OriginDeadline: true, "aliens": false, "": false} {
		record.Stop = &Stop{Cause: Cause{Origin: origin}}
		if err := record.Check(); known != (err == nil) {
			t.Errorf("the origin %q: %v", origin, err)
		}
	}
}
