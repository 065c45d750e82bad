// Package fault classifies the errors of the tool itself, and carries the next thing to try.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// Code says what kind of thing went wrong with a request. It is the
// error.code of a JSON error, and decides the exit code.
type Code string

// The kinds of fault.
const (
	Invalid   Code = "invalid_input"
	Unknown   Code = "unknown_task"
	Refused   Code = "refused"
	Storage   Code = "storage"
	Timeout   Code = "timeout"
	NoCommand Code = "command_not_found"
)

// Error is an error of the tool, as opposed to the failure of a task.
type Error struct {
	Code Code
	Hint string // the next thing to try, if there is one
	err  error

	message, hint template // for Reword
}

// Errorf makes an Error. The format may wrap a cause with %w.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, err: fmt.Errorf(format, args...), message: template{format, args}}
}

// Invalidf reports wrong usage or bad input.
func Invalidf(format string, args ...any) *Error { return Errorf(Invalid, format, args...) }

// Refusedf reports a request that a limit or the present state rules out.
func Refusedf(format string, args ...any) *Error { return Errorf(Refused, format, args...) }

// Hintf adds the next thing to try.
func (f *Error) Hintf(format string, args ...any) *Error {
	f.Hint = fmt.Sprintf(format, args...)
	f.hint = template{format, args}
	return f
}

func (f *Error) Error() string { return f.err.Error() }
func (f *Error) Unwrap() error { return f.err }

// CodeOf classifies an error. Whatever no rule produced came from the disk.
func CodeOf(err error) Code {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault.Code
	}
	return Storage
}

// SandboxHint goes with whatever a sandbox may have caused.
const SandboxHint = "an agent in a sandbox can use tasks through MCP: see tasks setup"

// HintOf is the next thing to try after an error, or empty.
func HintOf(err error) string {
	if fault, ok := errors.AsType[*Error](err); ok && fault.Hint != "" {
		return fault.Hint
	}
	// A read-only mount, Landlock and Seatbelt refuse a write in these ways.
	if CodeOf(err) == Storage && (errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission)) {
		return SandboxHint
	}
	return ""
}

// Parts takes apart what errors.Join put together.
func Parts(err error) (parts []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		parts = append(parts, Parts(part)...)
	}
	return parts
}

// Reason strips the call and the path from an error, for a message that names the file itself.
func Reason(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
