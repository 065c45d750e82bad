package commands

import (
	"bufio"
	"fmt"
	"io"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs/tasklog"
)

// printOutput prints all that a finished task printed, each stream to its own. Only a failure
// to write is an error: one unreadable log must not stop the other items.
func (b *bulk) printOutput(m *exec.Manager, t *exec.Task) (err error) {
	excerpt, readErr := m.Output.Whole(t)
	if readErr == nil && !excerpt.Empty() {
		b.meter.Aside(func() { readErr, err = b.copyOutput(t, excerpt) })
	}
	if readErr != nil && err == nil {
		b.warn(fmt.Errorf("the output of task %s cannot be shown: %w", t.ID, readErr))
	}
	return err
}

func (b *bulk) copyOutput(t *exec.Task, excerpt *exec.Excerpt) (readErr, writeErr error) {
	var tag *string
	if b.tag {
		tag = new(render.Tag(t))
	}
	streams := &interleaver{}
	stdout := render.NewTagged(streams.to(b.Out), render.ScreenOf(b.Out), tag)
	stderr := render.NewTagged(streams.to(b.Err), render.ScreenOf(b.Err), tag)
	readErr = excerpt.Copy(output.Destination{Stdout: stdout, Stderr: stderr, Gap: func(gap tasklog.Gap) {
		_, _ = fmt.Fprintf(streams.to(b.Err), "%stask %s: %s\n", notePrefix, t.ID, gapText(gap)) // Flush reports it
	}})
	// A tag or the progress line must start a line of its own. An agent's answer is a message.
	if b.tag || excerpt.IsAnswer() || b.meter != nil && b.screen().Terminal {
		_ = stdout.EndLine() // Flush reports it
	}
	if b.tag || b.meter != nil {
		_ = stderr.EndLine() // likewise
	}
	return readErr, streams.Flush()
}

// interleaver buffers writes to several files, and keeps their order. Its first error is final.
type interleaver struct {
	current io.Writer
	buffer  *bufio.Writer
	err     error
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (i *interleaver) to(file io.Writer) io.Writer {
	return writerFunc(func(data []byte) (int, error) {
		if file != i.current {
			if err := i.Flush(); err != nil {
				return 0, err
			}
			i.current = file
			i.buffer = bufio.NewWriter(file)
		}
		return i.buffer.Write(data)
	})
}

func (i *interleaver) Flush() error {
	if i.buffer != nil && i.err == nil {
		i.err = i.buffer.Flush()
	}
	return i.err
}
