package request

import (
	"io"
	"math"
	"os"
	"sync"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// StdinName stands for the caller's stdin wherever a file or a text is wanted.
const StdinName = "-"

// Files is what options may read on a caller's behalf.
type Files struct {
	// Stdin is what StdinName stands for. If it is nil, that name is refused.
	Stdin *os.File
	// RegularOnly refuses pipes and devices. A server sets it, because one of them could
	// block it for ever, or be its own stdin under another name.
	RegularOnly bool
}

func errUnreadable(name string, err error) error {
	return fault.Invalidf("cannot read %s: %w", textutil.Quote(name), fault.Reason(err))
}

// allow refuses what this caller may not read. A missing file is left for open to report.
func (f Files) allow(name string) error {
	if name == StdinName && f.Stdin == nil {
		return fault.Invalidf("there is no stdin to read here, so it must name a file")
	}
	if name == StdinName || !f.RegularOnly {
		return nil
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fault.Invalidf("cannot read %s: it is not a regular file", textutil.Quote(name))
	}
	return nil
}

// Open opens a file that the caller has named.
func (f Files) Open(name string) (*os.File, error) {
	if err := f.allow(name); err != nil {
		return nil, err
	}
	if name == StdinName {
		return f.Stdin, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, errUnreadable(name, err)
	}
	return file, nil
}

// ReadAll reads a file, and stops as soon as it passes the limit. what names it in that error.
func (f Files) ReadAll(name, what string, limit units.Size) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	if file != f.Stdin {
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, errUnreadable(name, err)
	}
	if len(data) > int(limit) {
		return nil, fault.Invalidf("the %s is longer than %s", what, limit)
	}
	return data, nil
}

// input makes a file a command's stdin. A file that cannot be read is no error yet, because
// a request that replays an earlier task does not need it.
func (f Files) input(name string) (*Input, error) {
	if err := f.allow(name); err != nil {
		return nil, err
	}
	input := &Input{Open: func() (io.ReadCloser, error) { return f.Open(name) }}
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
