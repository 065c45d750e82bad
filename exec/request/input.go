package request

import (
	"bytes"
	"io"
	"math"
	"os"
	"sync"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Input is data for a command's stdin. Requests that share one read it once.
type Input struct {
	Open    func() (io.ReadCloser, error)
	IsStdin bool
	Err     error // why it cannot be read, if that is known in advance
}

func (in *Input) check() error {
	if in == nil {
		return nil
	}
	return in.Err
}

// ErrStdinTooLong refuses input past the limit.
func ErrStdinTooLong() error {
	return fault.Invalidf("the input is longer than %s", units.Size(task.MaxStdinBytes)).Hintf("let the command read the file itself: -c 'COMMAND < FILE'")
}

// input makes a file a command's stdin. A file that cannot be read is no error yet, because
// a request that replays an earlier task does not need it.
func (f Files) input(name string) (*Input, error) {
	if err := f.allow(name); err != nil {
		return nil, err
	}
	input := &Input{Open: func() (io.ReadCloser, error) { return f.openInput(name) }}
	if name == StdinName {
		input.IsStdin = true
		return input, nil
	}
	label := "--stdin"
	if f.RegularOnly {
		label = "stdin"
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		input.Err = fault.Invalidf("%s: %w", label, errUnreadable(name, err))
	case info.IsDir():
		input.Err = fault.Invalidf("%s: cannot read %s: it is a directory", label, textutil.Quote(name))
	case info.Size() > task.MaxStdinBytes:
		input.Err = ErrStdinTooLong()
	}
	return input, nil
}

// openInput keeps no more of a Rereadable file than readInput takes.
func (f Files) openInput(name string) (io.ReadCloser, error) {
	if f.kept == nil {
		return f.Open(name)
	}
	data, err := f.head(name, task.MaxPromptBytes)
	return io.NopCloser(bytes.NewReader(data)), err
}

// reusable returns an Input that can be opened again and again, even if this one is a pipe.
func (in *Input) reusable() *Input {
	if in == nil {
		return nil
	}
	stored := sync.OnceValues(in.copyAside)
	return &Input{Err: in.Err, Open: func() (io.ReadCloser, error) {
		file, err := stored()
		if err != nil {
			return nil, err
		}
		return io.NopCloser(io.NewSectionReader(file, 0, math.MaxInt64)), nil
	}}
}

// copyAside reads the input into a file that has no name. It keeps one byte past the limit, for
// whoever stores the input to refuse.
func (in *Input) copyAside() (*os.File, error) {
	source, err := in.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	file, err := os.CreateTemp("", "tasks-stdin-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, err
	}
	_, err = io.Copy(file, io.LimitReader(source, task.MaxStdinBytes+1))
	return file, err
}

func readStored(input *Input) ([]byte, error) {
	source, err := input.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return io.ReadAll(source)
}

// readInput holds a new input in memory: it must go through the journal to replace the old in one step.
func readInput(input *Input) ([]byte, error) {
	source, err := input.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	data, err := io.ReadAll(io.LimitReader(source, task.MaxPromptBytes+1))
	switch {
	case err != nil:
		return nil, fault.Invalidf("cannot read the input: %w", fault.Reason(err))
	case len(data) > task.MaxPromptBytes:
		return nil, fault.Invalidf("edit takes an input of at most %s", units.Size(task.MaxPromptBytes)).Hintf("cancel the task, and run it anew")
	}
	return data, nil
}
