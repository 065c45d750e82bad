package commands

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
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

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// exit reports how a verb ended, and returns the exit code.
func (a *app) exit(err error) int {
	if unwritten := a.out.Flush(); unwritten != nil && !isClosedPipe(unwritten) && (err == nil || errors.Is(err, exitCode(0))) {
		err = unwritten
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	} else if err == nil || isClosedPipe(err) {
		return 0
	}
	if a.json {
		line, _ := textutil.JSONLine(exec.ErrorDocumentOf(err))
		_, _ = a.Out.Write(line)
	} else {
		a.complain("", err)
	}
	return exitCodeOf(fault.CodeOf(err))
}

func (a *app) warn(err error) { a.complain("warning: ", err) }

func (a *app) complain(label string, err error) {
	for _, part := range fault.Parts(err) {
		a.note("%s%s", label, part)
		if hint := fault.HintOf(part); hint != "" {
			a.say(strings.Repeat(" ", len(notePrefix)) + hint)
		}
	}
}

const notePrefix = "tasks: "

// note says something on stderr.
func (a *app) note(format string, args ...any) {
	a.say(notePrefix + fmt.Sprintf(format, args...))
}

func (a *app) say(line string) {
	a.meter.Aside(func() { _, _ = fmt.Fprintln(a.Err, render.Clean(line)) })
}
