package commands

import (
	"errors"
	"fmt"

	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// exitCode is the error of a verb that has said all it has to, and wants this exit code.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// The tool's own exit codes are those of sysexits.h, which commands rarely use.
func exitCodeOf(code fault.Code) int {
	switch code {
	case fault.Invalid:
		return 64
	case fault.Unknown:
		return 66
	case fault.Refused:
		return 69
	case fault.Timeout:
		return 75
	case fault.NoCommand:
		return task.ExitNotFound
	default:
		return 74
	}
}

// exitNotReady is for a task that has not become ready. It is never 0, even if the task completed.
func exitNotReady(t *exec.Task) exitCode {
	if t.Result == nil || t.Result.WaitCode() == 0 {
		return exitCode(task.ExitOther)
	}
	return exitCode(t.Result.WaitCode())
}

// exit reports how a verb ended, and returns the exit code.
func (p *printer) exit(err error) int {
	succeeded := err == nil || errors.Is(err, exitCode(0))
	flushErr := p.out.Flush()
	if succeeded && flushErr != nil {
		err = flushErr
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err == nil || isClosedPipe(err) {
		return 0
	}
	partial, isPartial := errors.AsType[*exec.PartialError](err)
	switch {
	case isPartial && p.field != "":
		p.printJSON(exec.ErrorJSON(err))
		_ = p.out.Flush() // the exit code still tells of the error
		p.noteError("", partial.Err)
	case p.json:
		_, _ = p.Out.Write(exec.ErrorJSON(err)) // as above
	default:
		p.noteError("", err)
	}
	return exitCodeOf(fault.CodeOf(err))
}
