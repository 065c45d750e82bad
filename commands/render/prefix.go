package render

import (
	"bytes"
	"io"

	"tasks/exec"
)

const (
	maxLabelWidth = 24
	// longestLine is how much of an unfinished line is held back, before it is broken.
	longestLine = 64 << 10
)

// Prefixed is a writer that starts each line with a task's label. It passes on whole lines
// only, so that several can share a destination.
type Prefixed struct {
	to     io.Writer
	prefix string
	line   []byte
}

// Prefixes returns a writer for each task, with labels of one width. A task goes by its
// name, unless another of them has the same.
func Prefixes(to io.Writer, s Screen, tasks []*exec.Task) (writers []*Prefixed) {
	uses := map[string]int{}
	for _, t := range tasks {
		uses[label(t)]++
	}
	labels := make([]string, len(tasks))
	width := 0
	for i, t := range tasks {
		labels[i] = Clean(label(t))
		if uses[label(t)] > 1 || s.Terminal && widthOf(labels[i]) > maxLabelWidth {
			labels[i] = t.ID
		}
		width = max(width, widthOf(labels[i]))
	}
	colours := []style{cyan, yellow, green, magenta, blue}
	for i, text := range labels {
		writers = append(writers, &Prefixed{to: to, prefix: s.paint(colours[i%len(colours)], pad(text, width)+" |") + " "})
	}
	return writers
}

func (p *Prefixed) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		p.line = append(p.line, part...)
		if part[len(part)-1] != '\n' && len(p.line) < longestLine {
			continue
		}
		if err := p.Flush(); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// Flush ends an unfinished line.
func (p *Prefixed) Flush() error {
	if len(p.line) == 0 {
		return nil
	}
	_, err := io.WriteString(p.to, p.prefix+string(bytes.TrimSuffix(p.line, []byte("\n")))+"\n")
	p.line = p.line[:0]
	return err
}
