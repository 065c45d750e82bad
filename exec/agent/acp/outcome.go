package acp

import (
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Outcome is how a conversation ended.
type Outcome struct {
	report     task.Report
	refusal    error  // why the agent would not take the prompt
	unanswered string // the request during which the agent went away, if it did
}

// Judge adds the outcome to the ending of the agent's process.
func (o Outcome) Judge(end task.Ending) task.Ending {
	end.Report = o.report
	switch {
	case end.Failure.Code != "": // such as a limit that killed it, which explains the rest
	case o.refusal != nil:
		end.Failure = task.Failure{Code: task.CodeStartFailed, Message: o.refusal.Error()}
	case o.unanswered != "":
		end.Failure = o.departure(end.Exit, end.Diagnosis.Reason)
	case o.report.Status == task.TurnSucceeded && !succeeded(end.Exit):
		// Its work is done, and must not be done again because it did not leave well.
		end.Warning = "after its last turn the agent " + describeExit(end.Exit)
		end.Exit = task.Exited(0)
	}
	return end
}

// departure is the failure of an agent that left a request unanswered. lastWords is what it
// complained of on stderr, if anything.
func (o Outcome) departure(exit task.Exit, lastWords string) task.Failure {
	text := fmt.Sprintf("the agent %s before it answered %s", describeExit(exit), o.unanswered)
	if lastWords != "" {
		text += ": " + textutil.Clip(lastWords, maxReason)
	}
	switch {
	case o.unanswered == sdk.AgentMethodInitialize:
		return task.Failure{Code: task.CodeStartFailed, Message: text + "; " + checkCommand}
	case o.unanswered != sdk.AgentMethodSessionPrompt:
		return task.Failure{Code: task.CodeStartFailed, Message: text}
	case exit.Signal != 0:
		return task.Failure{Code: task.CodeSignaled, Message: text}
	case !succeeded(exit):
		return task.Failure{Code: task.CodeExitStatus, Message: text}
	}
	return task.Failure{Code: task.CodeTurnFailed, Message: text}
}

func succeeded(exit task.Exit) bool { return exit.Code != nil && *exit.Code == 0 }

func describeExit(exit task.Exit) string {
	if exit.Signal != 0 {
		return "was killed by " + exit.SignalName
	}
	return fmt.Sprintf("exited with code %d", valueOf(exit.Code))
}

func failure(text string) task.Report {
	return task.Report{Status: task.TurnFailed, Error: task.Failure{Code: task.CodeTurnFailed, Message: text}}
}
