package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"tasks/taskfs/textutil"
)

// Ending is the evidence of how a task came to its end.
type Ending struct {
	// Failure is what the tool itself found wrong, such as a start that failed.
	Failure   Failure
	Exit      Exit
	Report    Report
	Diagnosis Diagnosis
	// Attended means that `run --wait` is there to see the outcome, so nobody else need report it.
	Attended bool

	Leftovers    int
	OutputBytes  int64
	OutputError  string
	Resources    Resources
	ChangedFiles []string
	KeptWorktree string
	Warning      string
}

// Diagnosis is what is known of an agent that ended with no verdict on its turn.
type Diagnosis struct {
	// Unfinished means that its profile tells the end of a turn, and none came.
	Unfinished bool
	// Reason is what it complained of, and what to try.
	Reason string
}

func (d Diagnosis) explain(what string) string {
	if d.Reason == "" {
		return what
	}
	return what + ": " + d.Reason
}

// Exit is how a process ended. The zero value means that nobody saw it.
type Exit struct {
	Code       *int
	Signal     int
	SignalName string
}

// Exited is the end of a process that returned code.
func Exited(code int) Exit { return Exit{Code: &code} }

// Endedf is an ending that the tool, and not the command, brought about.
func Endedf(code Code, format string, args ...any) Ending {
	return Ending{Failure: Failure{code, fmt.Sprintf(format, args...)}}
}

// StartFailed is the ending of a command that could not be started.
func StartFailed(exitCode int, cause error) Ending {
	end := Endedf(CodeStartFailed, "%v", cause)
	end.Exit = Exited(exitCode)
	return end
}

const contextAdvice = "the conversation no longer fits the model's context; start a new task with a shorter prompt, or split the work"

// judge ranks the evidence: a stop, the tool's own finding, the worker's own
// error, then the way the process ended.
func (end Ending) judge(stop *Stop) (Status, *Failure) {
	switch {
	case stop != nil && stop.Origin == OriginDeadline:
		return Failed, &Failure{CodeDeadline, stop.Origin.Message()}
	case stop != nil:
		return Cancelled, &Failure{CodeShutdown, stop.Origin.Message()}
	case end.Failure.Code == CodeDependencyFailed:
		return Cancelled, &end.Failure
	case end.Failure.Code != "":
		return Failed, &end.Failure
	case end.Report.Status == TurnCanceled:
		return Cancelled, &Failure{CodeWorkerCancelled, "the worker cancelled its own turn"}
	case end.Report.Status == TurnFailed:
		return Failed, workerFailure(end.Report.Error)
	case end.Exit.Signal != 0:
		return Failed, &Failure{CodeSignaled, "killed by " + end.Exit.SignalName}
	case end.Exit.Code == nil:
		return Failed, &Failure{CodeWorkerLost, "the command's exit was not seen"}
	case *end.Exit.Code != 0:
		return Failed, &Failure{CodeExitStatus, end.Diagnosis.explain(fmt.Sprintf("exited with code %d", *end.Exit.Code))}
	case end.Diagnosis.Unfinished:
		return Failed, &Failure{CodeTurnFailed, end.Diagnosis.explain("exited without finishing its turn")}
	}
	return Completed, nil
}

// Status is what Settle would make of the ending, in a task with this stop, which may be nil.
func (end Ending) Status(stop *Stop) Status {
	status, _ := end.judge(stop)
	return status
}

// FailsAsUnfinished reports whether all that is wrong with an ending is its unfinished turn.
func (end Ending) FailsAsUnfinished() bool {
	unfinished := end.Diagnosis.Unfinished
	end.Diagnosis.Unfinished = false
	return unfinished && end.Status(nil) == Completed
}

// workerFailure accepts a worker's error, but no code that only the tool may assign.
func workerFailure(claimed Failure) *Failure {
	reserved := []Code{
		CodeShutdown, CodeDeadline, CodeExitStatus, CodeSignaled, CodeStartFailed,
		CodeWorkerLost, CodeQueueTimeout, CodeDependencyFailed, CodeWorkerCancelled, CodeNotReady, CodeMemoryLimit,
	}
	if claimed.Code == CodeContextLimit {
		return &Failure{CodeContextLimit, contextAdvice}
	}
	if CheckID(string(claimed.Code)) != nil || slices.Contains(reserved, claimed.Code) {
		claimed.Code = CodeTurnFailed
	}
	return &Failure{claimed.Code, cmp.Or(claimed.Message, "the worker reported a failure")}
}

// Settle gives an active task its final status, and returns its result, to which
// the caller adds what only the disk knows: the preview and the unread messages.
func (r *Record) Settle(end Ending, now time.Time) (*Result, error) {
	status, failure := end.judge(r.Stop)
	result := &Result{
		Version: Version, ID: r.ID, Status: status, Error: failure, CreatedAt: now,
		ExitCode: end.Exit.Code, Signal: end.Exit.SignalName, SignalNumber: end.Exit.Signal,
		Summary: end.Report.Summary, Structured: end.Report.Structured, Usage: end.Report.Usage,
		Artifacts:    append([]json.RawMessage{}, end.Report.Artifacts...),
		ChangedFiles: append([]string{}, end.Report.ChangedFiles...),
		Resources:    end.Resources, OutputBytes: end.OutputBytes, OutputError: end.OutputError, LeftoversKilled: end.Leftovers,
		KeptWorktree: end.KeptWorktree, Warning: end.Warning, DroppedEvents: r.Worker.DroppedEvents,
		Spend: r.Worker.Spend, DeniedActions: r.Worker.DeniedActions,
	}
	if end.ChangedFiles != nil {
		result.ChangedFiles = end.ChangedFiles
	}
	if failure != nil {
		failure.Message = textutil.Clip(failure.Message, MaxFailureLength)
	}
	if end.Report.Error.Code == CodeContextLimit { // it may quote the provider, whatever outranks it
		result.Summary = ""
	}
	if r.Stop != nil {
		result.ShutdownOrigin = r.Stop.Origin
	}
	if err := r.Finish(result); err != nil {
		return nil, err
	}
	if end.Attended {
		r.Ack = Seen
	}
	return result, nil
}

// Stopped reports whether a task with this result takes its descendants with it.
func (r *Result) Stopped() bool {
	return r.ShutdownOrigin != "" || r.Error != nil && r.Error.Code == CodeWorkerLost
}
