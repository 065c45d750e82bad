package commands

import (
	"io"
	"os"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// stdinName stands for stdin wherever a file or a text is wanted.
const stdinName = "-"

// open opens a file that the user named.
func (a *app) open(name string) (*os.File, error) {
	if name == stdinName {
		return a.In, nil
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, fault.Invalidf("cannot read %s: %w", textutil.Quote(name), fault.Reason(err))
	}
	return f, nil
}

// readAll reads a file that the user named, and stops as soon as it passes the limit.
func (a *app) readAll(name, what string, limit units.Size) ([]byte, error) {
	f, err := a.open(name)
	if err != nil {
		return nil, err
	} else if f != a.In {
		defer f.Close()
	}
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if err != nil {
		return nil, fault.Invalidf("cannot read %s: %w", textutil.Quote(name), fault.Reason(err))
	} else if len(data) > int(limit) {
		return nil, fault.Invalidf("the %s is longer than %s", what, limit)
	}
	return data, nil
}

// stdinFrom makes a file the input of a command.
func (a *app) stdinFrom(name string) (*request.Input, error) {
	input := &request.Input{Open: func() (io.ReadCloser, error) { return a.open(name) }}
	switch info, err := os.Stat(name); {
	case name == stdinName:
	case err != nil:
		input.Err = fault.Invalidf("--stdin: cannot read %s: %w", textutil.Quote(name), fault.Reason(err))
	case info.IsDir():
		input.Err = fault.Invalidf("--stdin: cannot read %s: it is a directory", textutil.Quote(name))
	case info.Size() > task.MaxStdinBytes:
		input.Err = request.ErrStdinTooLong()
	}
	return input, nil
}
