package engine

import (
	"io"

	"tasks/exec/request"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// spools holds the stdin of each request, which is stored before the lock is taken.
type spools map[*request.Input]*taskfs.Spool

// fill stores each input once.
func (s spools) fill(root *taskfs.Root, requests []*request.Request) error {
	for _, r := range requests {
		if r.Input == nil || r.ReplayOnly != nil || s[r.Input] != nil {
			continue
		}
		spool, err := spoolInput(root, r.Input)
		if err != nil {
			return r.Locate(err)
		}
		s[r.Input] = spool
	}
	return nil
}

func (s spools) close() {
	for _, spool := range s {
		spool.Close()
	}
	clear(s)
}

func spoolInput(root *taskfs.Root, input *request.Input) (*taskfs.Spool, error) {
	source, err := input.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return root.Spool(&boundedInput{source, task.MaxStdinBytes})
}

// boundedInput fails, where io.LimitReader would end, and blames the input and not the disk.
type boundedInput struct {
	source io.Reader
	left   int64
}

func (b *boundedInput) Read(buf []byte) (int, error) {
	n, err := b.source.Read(buf)
	b.left -= int64(n)
	switch {
	case b.left < 0:
		return 0, request.ErrStdinTooLong()
	case err != nil && err != io.EOF:
		return n, fault.Invalidf("cannot read the input: %w", fault.Reason(err))
	}
	return n, err
}
