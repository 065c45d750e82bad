package request

import (
	"io"
	"os"

	"tasks/taskfs/fault"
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

	kept map[reading]contents // nil unless it is Rereadable
}

type reading struct {
	name  string
	limit units.Size
}

type contents struct {
	data []byte
	err  error
}

// Rereadable returns Files that keep in memory what they read, since a pipe can be read only once.
func (f Files) Rereadable() Files {
	f.kept = map[reading]contents{}
	return f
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
	data, err := f.head(name, limit)
	if len(data) > int(limit) {
		return nil, fault.Invalidf("the %s is longer than %s", what, limit)
	}
	return data, err
}

// head is a file up to one byte past the limit.
func (f Files) head(name string, limit units.Size) ([]byte, error) {
	key := reading{name, limit}
	c, known := f.kept[key]
	if !known {
		c.data, c.err = f.readHead(name, limit)
	}
	if f.kept != nil {
		f.kept[key] = c
	}
	return c.data, c.err
}

func (f Files) readHead(name string, limit units.Size) ([]byte, error) {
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
	return data, nil
}
