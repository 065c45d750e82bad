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

// Prefixed is a writer that starts each line with a task's label. Several share a destination,
// so it passes on whole lines only, except for a live progress line.
type Prefixed struct {
	*destination
	prefix string

	line     []byte // the unfinished line, or its last frame
	shown    int    // how much of that has been written
	progress bool   // the line has had a \r
	returned bool   // the frame has ended, so the next text replaces it
}

// destination is what the Prefixed writers share.
type destination struct {
	to     io.Writer
	live   bool      // each \r frame is passed on as it comes, with the label
	erases bool      // a frame that is in the way is erased, and not left as a line
	open   *Prefixed // whose frame is on the last line, if any
}

// Prefixes returns a writer for each task, with labels of one width. A task goes by its
// name, unless another of them has the same. Progress lines are live for a follower, and on a terminal,
// where a frame would otherwise erase the label.
func Prefixes(to io.Writer, s Screen, tasks []*exec.Task, follows bool) (writers []*Prefixed) {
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
	shared := &destination{to: to, live: follows || s.Terminal, erases: s.Redraws}
	colours := []style{cyan, yellow, green, magenta, blue}
	for i, text := range labels {
		writers = append(writers, &Prefixed{destination: shared, prefix: s.paint(colours[i%len(colours)], pad(text, width)+" |") + " "})
	}
	return writers
}

func (p *Prefixed) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		for len(line) > 0 {
			part := p.firstFrame(line)
			if err := p.take(part); err != nil {
				return 0, err
			}
			line = line[len(part):]
		}
	}
	return len(data), nil
}

// firstFrame is a line up to its first \r, unless that is part of its ending.
func (p *Prefixed) firstFrame(line []byte) []byte {
	at := bytes.IndexByte(line, '\r')
	if !p.live || at < 0 || string(line[at:]) == "\r\n" {
		return line
	}
	return line[:at+1]
}

func (p *Prefixed) take(part []byte) error {
	text := bytes.TrimSuffix(part, []byte("\n"))
	endsLine := len(text) < len(part)
	endsFrame := p.live && !endsLine && bytes.HasSuffix(part, []byte("\r"))
	if endsFrame {
		text = text[:len(text)-1]
	}
	if p.returned && len(text) > 0 && string(text) != "\r" {
		if err := p.startFrame(); err != nil {
			return err
		}
	}
	p.line = append(p.line, text...)
	p.progress = p.progress || endsFrame
	p.returned = p.returned || endsFrame
	switch {
	case endsLine || len(p.line) >= longestLine:
		return p.endLine()
	case p.progress && p.shown < len(p.line):
		return p.show()
	}
	return nil
}

func (p *Prefixed) startFrame() error {
	p.line = p.line[:0]
	p.shown = 0
	p.returned = false
	if p.open != p {
		return nil
	}
	_, err := io.WriteString(p.to, "\r"+p.prefix)
	return err
}

// show writes what the last line of the destination lacks of p's line.
func (p *Prefixed) show() error {
	if p.open != p {
		if _, err := io.WriteString(p.to, p.makeWay()+p.prefix); err != nil {
			return err
		}
		p.open = p
		p.shown = 0
	}
	_, err := p.to.Write(p.line[p.shown:])
	p.shown = len(p.line)
	return err
}

// makeWay returns what clears the way for a new line.
func (d *destination) makeWay() string {
	switch {
	case d.open == nil:
		return ""
	case d.erases:
		return "\r\x1b[K"
	}
	return "\n"
}

// YieldLine takes any writer's frame off the last line, for text that comes by another way.
func (d *destination) YieldLine() error {
	_, err := io.WriteString(d.to, d.makeWay())
	d.open = nil
	return err
}

func (p *Prefixed) endLine() (err error) {
	endedByAnother := p.open != p && !p.erases && p.shown > 0 && p.shown == len(p.line)
	if !endedByAnother {
		err = p.show()
		if err == nil {
			_, err = io.WriteString(p.to, "\n")
		}
		p.open = nil
	}
	*p = Prefixed{destination: p.destination, prefix: p.prefix, line: p.line[:0]}
	return err
}

// Flush ends an unfinished line.
func (p *Prefixed) Flush() error {
	if len(p.line) == 0 {
		return nil
	}
	return p.endLine()
}
